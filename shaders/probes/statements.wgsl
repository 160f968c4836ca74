// Functions for the probes of control flow and memory. `n` is 0 to 3, and differs within a quad.

var<private> calls: i32;

fn counted(result: bool) -> bool {
    calls += 1;
    return result;
}

// Ten for each operand that was evaluated, and one if the result is true.
fn tally(result: bool) -> i32 {
    return 10 * calls + i32(result);
}

fn calls_in_loop_condition(n: i32) -> i32 {
    var k = 0;
    while k < n && counted(true) {
        k += 1;
    }
    return calls;
}

fn nested_branches(n: i32) -> i32 {
    var result = 1;
    if n < 2 {
        if n == 0 {
            result = 10;
        }
        result += 2;
    } else if n == 2 {
        result = 20;
    } else {
        result *= 7;
    }
    return result;
}

fn early_return(n: i32) -> i32 {
    if n == 1 {
        return -1;
    }
    calls = 5;
    if n == 2 {
        return -2;
    }
    return n + calls;
}

fn sum_below(end: i32) -> i32 {
    var sum = 0;
    for (var k = 0; k < end; k++) {
        sum += k;
    }
    return sum;
}

fn collatz_steps(start: i32) -> i32 {
    var value = start;
    var steps = 0;
    while value != 1 {
        value = select(3 * value + 1, value / 2, value % 2 == 0);
        steps++;
    }
    return steps;
}

fn sum_skipping(skip: i32, stop: i32) -> i32 {
    var sum = 0;
    for (var k = 0; k < 10; k++) {
        if k == skip {
            continue;
        }
        if k == stop {
            break;
        }
        sum += k;
    }
    return sum;
}

fn doublings(n: i32) -> i32 {
    var value = 1;
    var k = 0;
    loop {
        if k == 1 {
            continue;
        }
        value *= 2;
        continuing {
            k += 1;
            break if k > n;
        }
    }
    return value;
}

fn turns_until(n: i32, two: i32) -> i32 {
    var k = 0;
    loop {
        calls += 1;
        continuing {
            k += 1;
            break if k > 2 || k * two > 2 * n;
        }
    }
    return calls;
}

fn last_turn(n: i32, two: i32) -> i32 {
    var k = 0;
    var last = 0;
    loop {
        last = k;
        continuing {
            k += 1;
            break if k > 2 || (n < two && k > n);
        }
    }
    return 10 * k + last;
}

fn first_factors(product: i32) -> i32 {
    for (var x = 2; x < 6; x++) {
        for (var y = x; y < 6; y++) {
            if x * y == product {
                return 10 * x + y;
            }
        }
    }
    return -1;
}

fn fresh_each_turn(n: i32) -> i32 {
    var total = 0;
    for (var k = 0; k <= n; k++) {
        var fresh: i32;
        fresh += 1;
        total += fresh;
    }
    return total;
}

fn choose(n: i32) -> i32 {
    switch n {
        case 3: { return 30; }
        default: { return -1; }
        case 0, 2: { return 5 + n; }
    }
}

fn switch_in_loop(n: i32) -> i32 {
    var sum = 0;
    for (var k = 0; k < 4; k++) {
        switch k - n {
            case 0: { continue; }
            case 1: {
                if n == 0 {
                    break;
                }
                sum += 100;
            }
            default: { sum += 10; }
        }
        sum += 1;
    }
    return sum;
}

fn swap(x: ptr<function, i32>, y: ptr<function, i32>) {
    let old = *x;
    *x = *y;
    *y = old;
}

fn sorted_digits(first: i32, second: i32) -> i32 {
    var low = first;
    var high = second;
    if low > high {
        swap(&low, &high);
    }
    return 10 * low + high;
}

fn let_keeps_its_value(n: i32) -> i32 {
    var value = n;
    let before = value;
    let pointer = &value;
    *pointer += 5;
    return 10 * value + before;
}

fn next() -> i32 {
    calls += 1;
    return calls;
}

fn digits(x: i32, y: i32, z: i32) -> i32 {
    return 100 * x + 10 * y + z;
}

fn write_element(n: i32) -> i32 {
    var values = array(1, 2, 3, 4);
    values[n] = 0;
    return 1000 * values[0] + digits(values[1], values[2], values[3]);
}

fn write_component(n: i32) -> i32 {
    var values = vec4i(1, 2, 3, 4);
    values[3 - n] += 5;
    return 1000 * values.x + digits(values.y, values.z, values.w);
}

fn write_matrix(n: i32) -> i32 {
    var m = mat2x2f(1.0, 2.0, 3.0, 4.0);
    m[n / 2][n % 2] = 9.0;
    return 1000 * i32(m[0].x) + digits(i32(m[0].y), i32(m[1].x), i32(m[1].y));
}

struct Bag {
    count: i32,
    items: array<vec2i, 2>,
}

fn copies_are_apart(n: i32) -> i32 {
    var first = Bag(1, array(vec2i(2, 3), vec2i(4, 5)));
    var second = first;
    second.items[n / 2][n % 2] = 0;
    first.count = 7;
    return digits(second.count, first.items[n / 2][n % 2], second.items[1].y);
}

fn starts_at_zero(n: i32) -> i32 {
    var bag: Bag;
    bag.items[0].x = 3;
    return bag.count + bag.items[n / 2][n % 2] + calls;
}
