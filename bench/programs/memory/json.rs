// Parses a JSON document into a tree and writes it out again, many times.
mod support;
use support::*;
use std::fmt::Write;

enum Json {
    Null,
    Number(usize),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn eat(&mut self, byte: u8) -> bool {
        if self.text.as_bytes()[self.at] != byte {
            return false;
        }
        self.at += 1;
        true
    }

    fn string(&mut self) -> String {
        let start = self.at;
        while !self.eat(b'"') {
            self.at += 1;
        }
        self.text[start..self.at - 1].to_string()
    }

    fn value(&mut self) -> Json {
        if self.eat(b'"') {
            return Json::Text(self.string());
        }
        if self.eat(b'[') {
            let mut items = Vec::new();
            while !self.eat(b']') {
                items.push(self.value());
                self.eat(b',');
            }
            return Json::List(items);
        }
        if self.eat(b'{') {
            let mut members = Vec::new();
            while self.eat(b'"') {
                let name = self.string();
                self.at += 1;
                members.push((name, self.value()));
                self.eat(b',');
            }
            self.at += 1;
            return Json::Object(members);
        }
        if self.eat(b'n') {
            self.at += 3;
            return Json::Null;
        }
        let mut number = 0;
        while let digit @ b'0'..=b'9' = self.text.as_bytes()[self.at] {
            number = number * 10 + (digit - b'0') as usize;
            self.at += 1;
        }
        Json::Number(number)
    }
}

fn quote(out: &mut String, text: &str) {
    out.push('"');
    out.push_str(text);
    out.push('"');
}

fn write(out: &mut String, json: &Json) {
    match json {
        Json::Null => out.push_str("null"),
        Json::Number(number) => write!(out, "{number}").unwrap(),
        Json::Text(text) => quote(out, text),
        Json::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write(out, item);
            }
            out.push(']');
        }
        Json::Object(members) => {
            out.push('{');
            for (index, (name, value)) in members.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                quote(out, name);
                out.push(':');
                write(out, value);
            }
            out.push('}');
        }
    }
}

fn main() {
    let mut dice = Dice { state: 6 };
    let mut text = String::from("[");
    for id in 0..20_000 {
        write!(text, r#"{{"id":{id},"manager":null,"tags":["#).unwrap();
        for _ in 0..dice.below(6) {
            text.push('"');
            append_word(&mut text, dice.below(5000));
            text.push_str("\",");
        }
        write!(text, r#""staff"],"office":{{"floor":{},"city":"Port Elsewhere"}}}},"#, dice.below(40)).unwrap();
    }
    text.push_str("null]");
    let mut sum = 0;
    for _ in 0..40 {
        let tree = Parser { text: &text, at: 0 }.value();
        let mut out = String::new();
        write(&mut out, &tree);
        sum = mix(mix(sum, out.len()), (out == text) as usize);
    }
    println!("{sum}");
}
