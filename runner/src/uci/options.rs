//! The options that an engine declares, and setting them.

use fairply_protocol::{excerpt, short_excerpt};

/// An engine that declares more than this is printing in a loop.
const MAX_OPTIONS: usize = 10_000;

/// What an engine has declared.
#[derive(Debug, Default)]
pub(super) struct DeclaredOptions(Vec<Declared>);

#[derive(Debug)]
struct Declared {
    name: String,
    kind: Kind,
    default: String,
}

#[derive(Debug)]
enum Kind {
    Check,
    Spin { min: f64, max: f64 },
    Combo(Vec<String>),
    Button,
    Text,
}

impl DeclaredOptions {
    /// Reads the `words` that follow `option`. A line that makes no sense declares nothing.
    pub fn declare(&mut self, words: &[&str]) {
        let ["name", words @ ..] = words else { return };
        // A name may hold any word, so it ends at the `type` that has one after it.
        let is_type = |pair: &[&str]| matches!(pair, ["type", "check" | "spin" | "combo" | "button" | "string"]);
        let Some(at) = words
            .windows(2)
            .position(is_type)
            .filter(|_| self.0.len() < MAX_OPTIONS)
        else {
            return;
        };
        let fields = words[at + 2..].chunk_by(|_, next| !["default", "min", "max", "var"].contains(next));
        let values = |key: &str| {
            let of_key = fields.clone().filter(|field| field[0] == key);
            Vec::from_iter(of_key.map(|field| field[1..].join(" ")))
        };
        let bound = |key| values(key).first()?.parse().ok();
        let kind = match words[at + 1] {
            "check" => Kind::Check,
            "spin" => Kind::Spin {
                min: bound("min").unwrap_or(f64::NEG_INFINITY),
                max: bound("max").unwrap_or(f64::INFINITY),
            },
            "combo" => Kind::Combo(values("var")),
            "button" => Kind::Button,
            _ => Kind::Text,
        };
        self.0.push(Declared {
            name: words[..at].join(" "),
            kind,
            default: values("default").pop().unwrap_or_default(),
        });
    }

    fn find(&self, name: &str) -> Option<&Declared> {
        self.0.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// The default of the option `name`, if that is declared.
    pub fn default_of(&self, name: &str) -> Option<&str> {
        self.find(name).map(|option| option.default.as_str())
    }

    /// The command that gives the option `name` this `value`. A button that is not to be pressed needs none.
    pub fn set(&self, name: &str, value: &str) -> Result<Option<String>, String> {
        let Declared { name, kind, .. } = self.find(name).ok_or_else(|| self.unknown(name))?;
        let refuse = |allowed: &str| format!("its option `{name}` cannot be `{}`; use {allowed}", excerpt(value));
        let truth = || {
            let truth = value.to_ascii_lowercase().parse::<bool>();
            truth.map_err(|_| refuse("true or false"))
        };
        let value = match kind {
            Kind::Button => return Ok(truth()?.then(|| format!("setoption name {name}"))),
            Kind::Check => truth()?.to_string(),
            &Kind::Spin { min, max } => match value.parse::<i64>() {
                Ok(number) if (min..=max).contains(&(number as f64)) => number.to_string(),
                Ok(number) => {
                    let nearest = (number as f64).max(min).min(max);
                    return Err(refuse(&format!(
                        "a whole number from {min} to {max}, of which {nearest} is the nearest"
                    )));
                }
                Err(_) => return Err(refuse(&format!("a whole number from {min} to {max}"))),
            },
            Kind::Combo(choices) => match choices.iter().find(|choice| choice.eq_ignore_ascii_case(value)) {
                Some(choice) => choice.clone(),
                None => {
                    let nearest = nearest(value, choices.iter().map(String::as_str)).unwrap_or_default();
                    return Err(refuse(&format!(
                        "one of its {} choices, of which `{nearest}` is the nearest",
                        choices.len()
                    )));
                }
            },
            Kind::Text if value.contains(char::is_control) => return Err(refuse("text on one line")),
            Kind::Text => value.to_owned(),
        };
        Ok(Some(format!("setoption name {name} value {value}")))
    }

    fn unknown(&self, name: &str) -> String {
        let remedy = match nearest(name, self.0.iter().map(|option| option.name.as_str())) {
            Some(nearest) => format!("the nearest of its {} is `{}`", self.0.len(), excerpt(nearest)),
            None => "it declares none".to_owned(),
        };
        format!("it has no option `{}`; {remedy}", short_excerpt(name))
    }
}

fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = short_excerpt(typed).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &excerpt(name).to_lowercase());
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
