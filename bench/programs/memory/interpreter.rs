// Walks the syntax tree of a small functional program that builds and sums lists, with a new scope for each call.
mod support;
use support::*;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Pair,
    Head,
    Tail,
}

enum Expr {
    Number(usize),
    Name(String),
    Apply(Operator, Vec<Expr>),
    IfZero(Box<Expr>, Box<Expr>, Box<Expr>),
    Call(String, Vec<Expr>),
}

#[derive(Clone)]
enum Value {
    Number(usize),
    Pair(Rc<(Value, Value)>),
}

struct Function {
    parameters: Vec<String>,
    body: Expr,
}

type Functions = HashMap<String, Function>;
type Scope = HashMap<String, Value>;

fn apply(operator: Operator, values: &[Value]) -> Value {
    match (operator, &values[0], &values[values.len() - 1]) {
        (Operator::Add, Value::Number(a), Value::Number(b)) => Value::Number(a + b),
        (Operator::Subtract, Value::Number(a), Value::Number(b)) => Value::Number(a - b),
        (Operator::Pair, head, tail) => Value::Pair(Rc::new((head.clone(), tail.clone()))),
        (Operator::Head, Value::Pair(pair), _) => pair.0.clone(),
        (Operator::Tail, Value::Pair(pair), _) => pair.1.clone(),
        _ => panic!("wrong operands"),
    }
}

fn evaluate(expr: &Expr, scope: &Scope, functions: &Functions) -> Value {
    match expr {
        Expr::Number(number) => Value::Number(*number),
        Expr::Name(name) => scope[name].clone(),
        Expr::Apply(operator, operands) => {
            let values: Vec<Value> = operands.iter().map(|operand| evaluate(operand, scope, functions)).collect();
            apply(*operator, &values)
        }
        Expr::IfZero(test, then, otherwise) => {
            let is_zero = matches!(evaluate(test, scope, functions), Value::Number(0));
            evaluate(if is_zero { then } else { otherwise }, scope, functions)
        }
        Expr::Call(name, arguments) => {
            let function = &functions[name];
            let mut inner = HashMap::new();
            for (parameter, argument) in function.parameters.iter().zip(arguments) {
                let value = evaluate(argument, scope, functions);
                inner.insert(parameter.clone(), value);
            }
            evaluate(&function.body, &inner, functions)
        }
    }
}

// Reads prefix notation. A capital letter starts the name of a function, and `;` ends its arguments.
fn parse(words: &mut VecDeque<&str>) -> Expr {
    let word = words.pop_front().unwrap();
    if word == "if0" {
        return Expr::IfZero(Box::new(parse(words)), Box::new(parse(words)), Box::new(parse(words)));
    }
    if let Ok(number) = word.parse() {
        return Expr::Number(number);
    }
    let operator = match word {
        "+" => Some(Operator::Add),
        "-" => Some(Operator::Subtract),
        "pair" => Some(Operator::Pair),
        "head" => Some(Operator::Head),
        "tail" => Some(Operator::Tail),
        _ => None,
    };
    if operator.is_none() && word.as_bytes()[0] >= b'a' {
        return Expr::Name(word.to_string());
    }
    let mut operands = Vec::new();
    while words[0] != ";" {
        operands.push(parse(words));
    }
    words.pop_front();
    match operator {
        Some(known) => Expr::Apply(known, operands),
        None => Expr::Call(word.to_string(), operands),
    }
}

fn define(functions: &mut Functions, name: &str, parameters: &str, body: &str) {
    let parameters = parameters.split_whitespace().map(String::from).collect();
    functions.insert(name.to_string(), Function { parameters, body: parse(&mut body.split_whitespace().collect()) });
}

fn main() {
    let mut functions = HashMap::new();
    define(&mut functions, "Range", "count", "if0 count 0 pair count Range - count 1 ; ; ;");
    define(&mut functions, "Shift", "list by", "if0 list 0 pair + head list ; by ; Shift tail list ; by ; ;");
    define(&mut functions, "Sum", "list", "if0 list 0 + head list ; Sum tail list ; ; ;");
    define(&mut functions, "Main", "", "Sum Shift Range 300 ; 7 ; ;");
    let mut sum = 0;
    for _ in 0..2000 {
        if let Value::Number(number) = evaluate(&functions["Main"].body, &HashMap::new(), &functions) {
            sum = mix(sum, number);
        }
    }
    println!("{sum}");
}
