//! Talks to the referee, in one line of JSON at a time. Your own code goes in bot.rs.
#![allow(dead_code)]
use std::{fmt, io, ops::Index};

mod bot;

fn main() {
    let mut lines = io::stdin().lines().map(|line| Json::parse(&line.unwrap()));
    let Some(mut game) = lines.next() else { return };
    let (mut bot, mut rng) = (bot::Bot::default(), Rng(game["seed"].number() as u64));
    println!("{{\"protocol\": 1}}");
    let lasting = game.keys.len();
    for request in lines {
        game.keys.splice(lasting.., request.keys);
        game.items.splice(lasting.., request.items);
        let key = if game["legal_moves"].is_null() { "sample_moves" } else { "legal_moves" };
        println!("{{\"move\": {}}}", bot.choose(&game["view"], &game[key].items, &game, &mut rng));
    }
}

/// It has the referee's seed, so that a match can be repeated.
pub struct Rng(u64);

impl Rng {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Json {
    /// Of an array, or the values of an object.
    pub items: Vec<Json>,
    /// Of an object.
    pub keys: Vec<String>,
    source: String,
}

impl Json {
    pub fn parse(mut text: &str) -> Json { Json::read(&mut text) }
    pub fn is_null(&self) -> bool { self.source == "null" }
    pub fn truth(&self) -> bool { self.source == "true" }
    pub fn number(&self) -> f64 { self.source.parse().expect("a number") }

    pub fn text(&self) -> String {
        let Some(inside) = self.source.strip_prefix('"') else { return self.source.clone() };
        let (mut chars, mut out) = (inside[..inside.len() - 1].chars(), String::new());
        while let Some(c) = chars.next() {
            out.push(match (c == '\\').then(|| chars.next().unwrap()) {
                None => c,
                // The referee writes only control characters this way.
                Some('u') => {
                    let digits: String = chars.by_ref().take(4).collect();
                    u8::from_str_radix(&digits, 16).unwrap() as char
                }
                Some(c) => "bfnrt".find(c).map_or(c, |at| b"\x08\x0c\n\r\t"[at] as char),
            });
        }
        out
    }

    fn next(rest: &mut &str) -> u8 {
        *rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        rest.as_bytes()[0]
    }

    fn read(rest: &mut &str) -> Json {
        let (first, mut value, mut end) = (Json::next(rest), Json::default(), 1);
        let start = *rest;
        if first == b'[' || first == b'{' {
            *rest = &start[1..];
            while !b"]}".contains(&Json::next(rest)) {
                if first == b'{' {
                    value.keys.push(Json::read(rest).text());
                }
                value.items.push(Json::read(rest));
            }
            end += start.len() - rest.len();
        } else if first == b'"' {
            while start.as_bytes()[end] != b'"' {
                end += if start.as_bytes()[end] == b'\\' { 2 } else { 1 };
            }
            end += 1;
        } else {
            end = start.find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(start.len());
        }
        (value.source, *rest) = (start[..end].to_string(), &start[end..]);
        value
    }
}

impl Index<usize> for Json {
    type Output = Json;
    fn index(&self, index: usize) -> &Json { &self.items[index] }
}

impl Index<&str> for Json {
    type Output = Json;
    fn index(&self, key: &str) -> &Json {
        &self.items[self.keys.iter().rposition(|each| each == key).expect(key)]
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result { out.write_str(&self.source) }
}
