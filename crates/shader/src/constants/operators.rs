//! WGSL's operators on constants.

use std::cmp::Ordering;

use super::value::{Kind, Scalar, Value};

pub fn unary<'a>(operator: &str, operand: &Value<'a>) -> Option<Value<'a>> {
    Value::collect(operand.components()?.iter().map(|&scalar| match (operator, scalar) {
        ("!", Scalar::Bool(value)) => Some(Scalar::Bool(!value)),
        ("-", Scalar::Float(value)) => Some(Scalar::Float(-value)),
        ("-", Scalar::Int(kind, value)) if kind != Kind::U32 => {
            Scalar::int(kind, -i128::from(value))
        }
        ("~", Scalar::Int(kind, value)) => Scalar::int(kind, (!value).into()),
        _ => None,
    }))
}

pub fn binary<'a>(operator: &str, left: &Value<'a>, right: &Value<'a>) -> Option<Value<'a>> {
    use Value::{Matrix, Scalar, Vector};
    if matches!(operator, "<<" | ">>") {
        return zip(left.components()?, right.convert(Kind::U32)?.components()?, operator);
    }
    let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/" | "%");
    let unified = Value::unify(&[left.clone(), right.clone()], None)?;
    match (operator, &unified[0], &unified[1]) {
        (_, Scalar(a), Scalar(b)) => scalars(operator, *a, *b).map(Scalar),
        ("&&" | "||", ..) => None,
        (_, Vector(a), Vector(b)) => zip(a, b, operator),
        (_, Scalar(a), b @ Vector(_)) | ("*", Scalar(a), b @ Matrix(_)) if is_arithmetic => {
            b.map(&|b| scalars(operator, *a, b))
        }
        (_, a @ Vector(_), Scalar(b)) | ("*", a @ Matrix(_), Scalar(b)) if is_arithmetic => {
            a.map(&|a| scalars(operator, a, *b))
        }
        ("+" | "-", Matrix(a), Matrix(b)) if a.len() == b.len() => {
            let column =
                |(a, b): (&Vec<_>, &Vec<_>)| Some(zip(a, b, operator)?.components()?.into());
            a.iter().zip(b).map(column).collect::<Option<_>>().map(Matrix)
        }
        ("*", Vector(a), Matrix(b)) => dot_each(b, a).map(Vector),
        ("*", Matrix(a), Vector(b)) => dot_each(&transpose(a), b).map(Vector),
        ("*", Matrix(a), Matrix(b)) => {
            let rows = transpose(a);
            b.iter().map(|column| dot_each(&rows, column)).collect::<Option<_>>().map(Matrix)
        }
        _ => None,
    }
}

pub fn transpose(columns: &[Vec<Scalar>]) -> Vec<Vec<Scalar>> {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

pub fn dot(a: &[Scalar], b: &[Scalar]) -> Option<Scalar> {
    let products = zip(a, b, "*")?;
    let (first, rest) = products.components()?.split_first()?;
    rest.iter().try_fold(*first, |sum, &product| scalars("+", sum, product))
}

fn dot_each(all: &[Vec<Scalar>], vector: &[Scalar]) -> Option<Vec<Scalar>> {
    all.iter().map(|one| dot(one, vector)).collect()
}

fn zip<'a>(a: &[Scalar], b: &[Scalar], operator: &str) -> Option<Value<'a>> {
    let results = a.iter().zip(b).map(|(&a, &b)| scalars(operator, a, b));
    (a.len() == b.len()).then(|| Value::collect(results))?
}

/// How two numbers of one type compare.
pub fn compare(a: Scalar, b: Scalar) -> Option<Ordering> {
    match (a, b) {
        (Scalar::Int(_, a), Scalar::Int(_, b)) => Some(a.cmp(&b)),
        _ => a.as_float()?.partial_cmp(&b.as_float()?),
    }
}

/// The operands have one type, but for the count of a shift.
fn scalars(operator: &str, a: Scalar, b: Scalar) -> Option<Scalar> {
    let truth = match (operator, a, b) {
        ("==", ..) => a == b,
        ("!=", ..) => a != b,
        ("<", ..) => compare(a, b)?.is_lt(),
        ("<=", ..) => compare(a, b)?.is_le(),
        (">", ..) => compare(a, b)?.is_gt(),
        (">=", ..) => compare(a, b)?.is_ge(),
        ("&" | "&&", Scalar::Bool(a), Scalar::Bool(b)) => a && b,
        ("|" | "||", Scalar::Bool(a), Scalar::Bool(b)) => a || b,
        (_, Scalar::Int(kind, a), Scalar::Int(_, b)) => {
            return integers(operator, kind, a.into(), b.into());
        }
        _ => {
            let (a, b) = (a.as_float()?, b.as_float()?);
            return match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                "%" => a.with(a.value % b.value),
                _ => return None,
            }
            .finite();
        }
    };
    Some(Scalar::Bool(truth))
}

fn integers(operator: &str, kind: Kind, a: i128, b: i128) -> Option<Scalar> {
    // A quotient or a shift that overflows is an error, where a sum or a product wraps around.
    let fitting = |value: i128| {
        (Scalar::int(kind, value)?.as_int().map(i128::from) == Some(value)).then_some(value)
    };
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => fitting(a.checked_div(b)?)?,
        "%" => a - b * fitting(a.checked_div(b)?)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" | ">>" if b >= 32 && kind != Kind::AbstractInt => return None,
        "<<" => fitting(a << b.min(64))?,
        ">>" => a >> b.min(64),
        _ => return None,
    };
    Scalar::int(kind, result)
}
