//! The words that every notebook has, read from the text files beside this one.
//!
//! `[PLACE KIND]` begins a section: where its words can stand, and the kind that an editor shows.
//! Each other line is `SIGNATURE | explanation`, and the word is the last one before any bracket.
//! A line with a placeholder from [`FAMILIES`] stands for one line for each of its values.

use super::Entry;
use std::collections::HashMap;
use std::sync::LazyLock;

pub static OPENCL: LazyLock<Catalogue> = LazyLock::new(|| read(include_str!("opencl.txt")));
pub static SYCL: LazyLock<Catalogue> = LazyLock::new(|| read(include_str!("sycl.txt")));

const FAMILIES: [(&str, &str); 9] = [
    ("{integer}", "char,uchar,short,ushort,int,uint,long,ulong"),
    ("{float}", "half,float,double"),
    ("{n}", "2,3,4,8,16"),
    ("{lanes}", ",2,3,4,8,16"),
    ("{hex}", "0,1,2,3,4,5,6,7,8,9,a,b,c,d,e,f"),
    ("{fast}", "cos,exp,exp2,exp10,log,log2,log10,rsqrt,sin,sqrt,tan"),
    ("{atomic}", "add,sub,xchg,min,max,and,or,xor"),
    ("{__}", ",__"),
    ("{_F}", ",_F"),
];

/// What the letters in a signature stand for.
const LETTERS: [(&str, &str); 2] = [
    ("F ", "F is float, double or a vector of them, taken lane by lane."),
    ("I ", "I is any integer type or a vector of one, taken lane by lane."),
];

pub struct Catalogue(HashMap<&'static str, Vec<Entry>>);

impl Catalogue {
    pub fn at(&self, place: &str) -> Vec<Entry> {
        self.0.get(place).cloned().unwrap_or_default()
    }
}

fn read(text: &'static str) -> Catalogue {
    let (mut places, mut place, mut kind) = (HashMap::<_, Vec<_>>::new(), "", "");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')?.split_once(' ')) {
            Some(section) => (place, kind) = section,
            None => {
                places.entry(place).or_default().extend(family(line).iter().map(|l| entry(l, kind)))
            }
        }
    }
    Catalogue(places)
}

fn family(line: &str) -> Vec<String> {
    match FAMILIES.iter().find(|(placeholder, _)| line.contains(placeholder)) {
        Some((placeholder, values)) => {
            values.split(',').flat_map(|value| family(&line.replace(placeholder, value))).collect()
        }
        None => vec![line.to_owned()],
    }
}

fn entry(line: &str, kind: &'static str) -> Entry {
    let (signature, about) = line.split_once(" | ").expect("each line has an explanation");
    let head = signature.split(['(', '<']).next().unwrap_or_default();
    let name = head.rsplit([' ', '*', ':']).next().unwrap_or_default();
    let letters = LETTERS.iter().filter(|(letter, _)| signature.contains(letter));
    let about: Vec<&str> =
        [about].into_iter().chain(letters.map(|(_, meaning)| *meaning)).collect();
    Entry::new(name, kind, signature, about.join("\n"))
}
