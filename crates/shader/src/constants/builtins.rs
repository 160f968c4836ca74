//! WGSL's built-in functions on constants, but for those of 16-bit floats.

use std::rc::Rc;

use super::operators::{compare, dot, transpose};
use super::value::{Float, Kind, Scalar, Value};

/// Whether naga leaves a call with constant arguments for the driver to compute.
pub fn is_left_to_run_time(name: &str) -> bool {
    let names =
        ["bitcast", "determinant", "frexp", "ldexp", "mix", "modf", "smoothstep", "transpose"];
    names.contains(&name) || name.starts_with("pack") || name.starts_with("unpack")
}

/// Whether naga takes abstract arguments as `f32`. WGSL asks for no more precision than that, so the
/// reference must not expect other bits of wgpu.
pub fn is_computed_in_f32(name: &str) -> bool {
    matches!(name, "distance" | "faceForward" | "reflect" | "refract")
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    any_type(name, arguments)
        .or_else(|| of_floats(name, arguments))
        .or_else(|| of_bits(name, arguments))
        .or_else(|| packing(name, arguments))
}

/// `bitcast<T>(value)`, where `zero` is that of `T`.
pub fn bitcast<'a>(zero: &Value<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    let to = zero.kind().filter(|_| value.has_shape_of(zero))?;
    Value::collect(value.components()?.iter().map(|&scalar| {
        let bits = match scalar {
            Scalar::Bool(_) => return None,
            Scalar::Int(Kind::AbstractInt, _) if to == Kind::U32 => return scalar.cast(to),
            Scalar::Int(Kind::AbstractInt, _) => scalar.cast(Kind::I32)?.as_int()? as u32,
            Scalar::Int(_, value) => value as u32,
            Scalar::Float(_) => (scalar.cast(Kind::F32)?.as_float()?.value as f32).to_bits(),
        };
        match to {
            Kind::Bool => None,
            Kind::F32 => Scalar::float(to, f32::from_bits(bits).into()),
            _ => Scalar::int(to, bits.into()),
        }
    }))
}

/// Applies `function` to corresponding components of scalars, or of vectors of one size.
fn each<'a>(
    arguments: &[Value<'a>],
    function: impl Fn(&[Scalar]) -> Option<Scalar>,
) -> Option<Value<'a>> {
    let all = arguments.iter().map(Value::components).collect::<Option<Vec<_>>>()?;
    let length = all.first()?.len();
    let result = |index| function(&all.iter().map(|one| one[index]).collect::<Vec<_>>());
    all.iter().all(|one| one.len() == length).then(|| Value::collect((0..length).map(result)))?
}

/// A scalar as a vector of the size of `like`. A vector stays as it is.
fn splat<'a>(value: &Value<'a>, like: &Value<'a>) -> Option<Value<'a>> {
    value.as_scalar().map_or(Some(value.clone()), |scalar| like.map(&|_| Some(scalar)))
}

fn any_type<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let least = |a, b| Some(if compare(b, a)?.is_lt() { b } else { a });
    let most = |a, b| Some(if compare(a, b)?.is_lt() { b } else { a });
    match (name, arguments) {
        ("select", [_, _, condition]) => {
            let mut all = Value::unify(&arguments[..2], None)?;
            all.push(splat(condition, &all[0])?);
            each(&all, |it| Some(it[usize::from(it[2].as_bool()?)]))
        }
        ("all" | "any", [only]) => {
            let all = only.components()?.iter().map(|it| it.as_bool());
            let all = all.collect::<Option<Vec<_>>>()?;
            let truth = if name == "all" { !all.contains(&false) } else { all.contains(&true) };
            Some(Value::Scalar(Scalar::Bool(truth)))
        }
        ("dot", [Value::Vector(_), Value::Vector(_)]) => {
            let both = Value::unify(arguments, None)?;
            dot(both[0].components()?, both[1].components()?).map(Value::Scalar)
        }
        _ => each(&Value::unify(arguments, None)?, |scalars| match (name, scalars) {
            ("min", &[a, b]) => least(a, b),
            ("max", &[a, b]) => most(a, b),
            ("clamp", &[x, low, high]) if compare(low, high)?.is_le() => least(most(x, low)?, high),
            ("abs", &[Scalar::Int(kind, x)]) => Scalar::int(kind, x.wrapping_abs().into()),
            ("sign", &[Scalar::Int(kind, x)]) if kind != Kind::U32 => {
                Some(Scalar::Int(kind, x.signum()))
            }
            _ => None,
        }),
    }
}

fn floats(scalars: &[Scalar]) -> Option<Vec<Float>> {
    scalars.iter().map(|scalar| scalar.as_float()).collect()
}

fn of_floats<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    if let ("ldexp", [x, exponent]) = (name, arguments) {
        let is_abstract = exponent.kind()? == Kind::AbstractInt;
        let least = if is_abstract { Kind::AbstractFloat } else { Kind::F32 };
        let x = Value::unify(std::slice::from_ref(x), Some(least))?.pop()?;
        return each(&[x, exponent.convert(Kind::I32)?], |it| {
            let exponent = it[1].as_int()? as i32;
            it[0].as_float()?.map(|x| libm::ldexp(x, exponent)).finite()
        });
    }
    let mut all = Value::unify(arguments, Some(Kind::AbstractFloat))?;
    if let ("mix", [like, _, weight]) = (name, &mut all[..]) {
        *weight = splat(weight, like)?;
    }
    match (name, &all[..]) {
        ("transpose", [Value::Matrix(columns)]) => Some(Value::Matrix(transpose(columns))),
        ("determinant", [Value::Matrix(columns)]) if columns.len() == columns[0].len() => {
            let columns = columns.iter().map(|it| floats(it)).collect::<Option<Vec<_>>>()?;
            determinant(&columns).finite().map(Value::Scalar)
        }
        ("modf" | "frexp", [x]) if x.components().is_some() => parts(name, x),
        _ => each(&all, |scalars| componentwise(name, &floats(scalars)?)?.finite()).or_else(|| {
            let vectors = all.iter().map(|it| floats(it.components()?));
            let result = geometric(name, &vectors.collect::<Option<Vec<_>>>()?)?;
            Value::collect(result.into_iter().map(Float::finite))
        }),
    }
}

fn componentwise(name: &str, arguments: &[Float]) -> Option<Float> {
    let x = arguments[0];
    // In the arguments' own precision, which gives the bits that wgpu gets from naga.
    macro_rules! native {
        ($method:ident $(, $other:ident)*) => {
            x.map(|value| match x.is_f32() {
                true => (value as f32).$method($($other.value as f32),*).into(),
                false => value.$method($($other.value),*),
            })
        };
    }
    let one = x.with(1.0);
    Some(match (name, &arguments[1..]) {
        ("abs", []) => x.map(f64::abs),
        ("acos", []) => native!(acos),
        ("acosh", []) => x.map(libm::acosh),
        ("asin", []) => native!(asin),
        ("asinh", []) => x.map(libm::asinh),
        ("atan", []) => native!(atan),
        ("atan2", &[other]) => native!(atan2, other),
        ("atanh", []) => native!(atanh),
        ("ceil", []) => x.map(f64::ceil),
        ("cos", []) => native!(cos),
        ("cosh", []) => native!(cosh),
        ("degrees", []) => native!(to_degrees),
        ("exp", []) => native!(exp),
        ("exp2", []) => native!(exp2),
        ("floor", []) => x.map(f64::floor),
        ("fma", &[factor, addend]) => native!(mul_add, factor, addend),
        ("fract", []) => x - x.map(f64::floor),
        ("inverseSqrt", []) => one / x.map(f64::sqrt),
        ("log", []) => native!(ln),
        ("log2", []) => native!(log2),
        ("mix", &[other, weight]) => x * (one - weight) + other * weight,
        ("pow", &[y]) if x.value > 0.0 || x.value == 0.0 && y.value > 0.0 => native!(powf, y),
        ("radians", []) => native!(to_radians),
        ("round", []) => x.map(f64::round_ties_even),
        ("saturate", []) => x.map(|x| x.clamp(0.0, 1.0)),
        ("sign", []) => x.map(|x| if x == 0.0 { 0.0 } else { x.signum() }),
        ("sin", []) => native!(sin),
        ("sinh", []) => native!(sinh),
        ("smoothstep", &[high, at]) if x != high => {
            let t = ((at - x) / (high - x)).map(|t| t.clamp(0.0, 1.0));
            t * t * (x.with(3.0) - x.with(2.0) * t)
        }
        ("sqrt", []) => x.map(f64::sqrt),
        ("step", &[at]) => x.with(f64::from(x <= at)),
        ("tan", []) => native!(tan),
        ("tanh", []) => native!(tanh),
        ("trunc", []) => x.map(f64::trunc),
        _ => return None,
    })
}

fn geometric(name: &str, arguments: &[Vec<Float>]) -> Option<Vec<Float>> {
    let (a, rest) = arguments.split_first()?;
    let (zero, one, is_vector) = (a[0].with(0.0), a[0].with(1.0), a.len() > 1);
    let dot = |a: &[Float], b: &[Float]| a.iter().zip(b).fold(zero, |sum, (&a, &b)| sum + a * b);
    let length =
        |a: &[Float]| if is_vector { dot(a, a).map(f64::sqrt) } else { a[0].map(f64::abs) };
    let combine = |b: &[Float], function: &dyn Fn(Float, Float) -> Float| -> Vec<Float> {
        a.iter().zip(b).map(|(&a, &b)| function(a, b)).collect()
    };
    if rest.first().is_some_and(|b| b.len() != a.len()) {
        return None;
    }
    Some(match (name, rest) {
        ("length", []) => vec![length(a)],
        ("distance", [b]) => vec![length(&combine(b, &|a, b| a - b))],
        _ if !is_vector => return None,
        ("normalize", []) => {
            let length = length(a).finite()?.as_float()?;
            a.iter().map(|&x| x / length).collect()
        }
        ("cross", [b]) if a.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into()
        }
        ("faceForward", [b, c]) if c.len() == a.len() => {
            a.iter().map(|&x| if dot(b, c) < zero { x } else { -x }).collect()
        }
        ("reflect", [normal]) => {
            let twice = (one + one) * dot(normal, a);
            combine(normal, &|x, normal| x - twice * normal)
        }
        ("refract", [normal, ratio]) if ratio.len() == 1 => {
            let (ratio, cosine) = (ratio[0], dot(normal, a));
            let k = one - ratio * ratio * (one - cosine * cosine);
            let along = ratio * cosine + k.map(f64::sqrt);
            combine(normal, &|x, normal| if k < zero { zero } else { ratio * x - along * normal })
        }
        _ => return None,
    })
}

/// By expansion along the first column.
fn determinant(columns: &[Vec<Float>]) -> Float {
    let (first, rest) = (&columns[0], &columns[1..]);
    if rest.is_empty() {
        return first[0];
    }
    first.iter().enumerate().fold(first[0].with(0.0), |sum, (row, &entry)| {
        let without_row = |column: &Vec<Float>| [&column[..row], &column[row + 1..]].concat();
        let term = entry * determinant(&rest.iter().map(without_row).collect::<Vec<_>>());
        if row % 2 == 0 { sum + term } else { sum - term }
    })
}

/// `modf` or `frexp`.
fn parts<'a>(function: &str, x: &Value<'a>) -> Option<Value<'a>> {
    let part = |part: fn(f64) -> f64| x.map(&|it| it.as_float()?.map(part).finite());
    let (name, members) = if function == "modf" {
        ("__modf_result", [("fract", part(f64::fract)?), ("whole", part(f64::trunc)?)])
    } else {
        let kind = if x.kind()? == Kind::F32 { Kind::I32 } else { Kind::AbstractInt };
        let exp = x.map(&|it| Scalar::int(kind, libm::frexp(it.as_float()?.value).1.into()))?;
        ("__frexp_result", [("fract", part(|x| libm::frexp(x).0)?), ("exp", exp)])
    };
    Some(Value::Struct { name, members: Rc::new(members) })
}

/// The lowest `count` bits of `bits`, with the highest of them as the sign if `is_signed`.
fn field(bits: i64, count: i64, is_signed: bool) -> i64 {
    let low = bits & ((1 << count) - 1);
    if is_signed && count > 0 && low >> (count - 1) == 1 { low - (1 << count) } else { low }
}

fn word(value: &Value) -> Option<i64> {
    value.convert(Kind::U32)?.as_scalar()?.as_int()
}

fn of_bits<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let (operands, offset, count) = match (name, arguments) {
        ("extractBits" | "insertBits", [operands @ .., offset, count]) => {
            (operands, word(offset)?, word(count)?)
        }
        ("extractBits" | "insertBits", _) => return None,
        _ => (arguments, 0, 0),
    };
    let is_unsigned = operands.iter().any(|operand| operand.kind() == Some(Kind::U32));
    let operands = Value::unify(operands, Some(if is_unsigned { Kind::U32 } else { Kind::I32 }));
    each(&operands.filter(|_| offset + count <= 32)?, |scalars| {
        let (kind, x) = (scalars[0].kind(), scalars[0].as_int()?);
        let bits = x as u32;
        let result = match (name, &scalars[1..]) {
            ("countLeadingZeros", []) => bits.leading_zeros().into(),
            ("countOneBits", []) => bits.count_ones().into(),
            ("countTrailingZeros", []) => bits.trailing_zeros().into(),
            ("reverseBits", []) => bits.reverse_bits().into(),
            ("firstLeadingBit", []) => x.max(!x).checked_ilog2().map_or(-1, i64::from),
            ("firstTrailingBit", []) if x == 0 => -1,
            ("firstTrailingBit", []) => bits.trailing_zeros().into(),
            ("extractBits", []) => field(x >> offset, count, kind == Kind::I32),
            ("insertBits", [new]) => {
                let mask = field(-1, count, false) << offset;
                x & !mask | new.as_int()? << offset & mask
            }
            _ => return None,
        };
        Scalar::int(kind, result.into())
    })
}

fn packing<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let (is_unpacking, format) = match name.split_once("pack") {
        Some((direction @ ("" | "un"), format)) => (direction == "un", format),
        _ => (false, name.strip_prefix("dot")?),
    };
    let (fields, kind, is_signed) = match format {
        "4x8snorm" | "4x8unorm" => (4, Kind::F32, format.ends_with("snorm")),
        "2x16snorm" | "2x16unorm" => (2, Kind::F32, format.ends_with("snorm")),
        "4xI8" | "4xI8Clamp" | "4I8Packed" => (4, Kind::I32, true),
        "4xU8" | "4xU8Clamp" | "4U8Packed" => (4, Kind::U32, false),
        _ => return None,
    };
    let (width, clamps) = (32 / fields, format.ends_with("Clamp"));
    let most = (1 << (width - i64::from(is_signed))) - 1;
    let unpack = |word: i64| (0..fields).map(move |n| field(word >> (n * width), width, is_signed));
    match (name.starts_with("dot"), format.ends_with("Packed"), arguments) {
        (true, true, [a, b]) => {
            let products = unpack(word(a)?).zip(unpack(word(b)?)).map(|(a, b)| a * b);
            Some(Value::Scalar(Scalar::Int(kind, products.sum())))
        }
        (false, false, [only]) if is_unpacking && !clamps => {
            Value::collect(unpack(word(only)?).map(|field| match kind {
                Kind::F32 => Scalar::float(kind, (field as f64 / most as f64).max(-1.0)),
                _ => Some(Scalar::Int(kind, field)),
            }))
        }
        (false, false, [only @ Value::Vector(all)])
            if !is_unpacking && all.len() as i64 == fields =>
        {
            let mut packed = 0;
            for (n, &scalar) in (0..).zip(only.convert(kind)?.components()?) {
                let whole = match scalar {
                    Scalar::Float(x) => {
                        let x = x.value.clamp(if is_signed { -1.0 } else { 0.0 }, 1.0);
                        (0.5 + most as f64 * x).floor() as i64
                    }
                    _ if clamps => scalar.as_int()?.clamp(if is_signed { !most } else { 0 }, most),
                    _ => scalar.as_int()?,
                };
                packed |= field(whole, width, false) << (n * width);
            }
            Some(Value::Scalar(Scalar::Int(Kind::U32, packed)))
        }
        _ => None,
    }
}
