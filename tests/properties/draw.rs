//! Arguments: good ones, until it is their turn to be bad.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use chrono::{DateTime, NaiveDate, Utc};
use lastro::audit::Moment;
use lastro::{At, Page, limits};
use serde_json::{Value as Json, json};

pub static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let short = [
        "",
        " \t\r\n",
        "\0",
        "a\0b@example.test",
        "\u{301}",
        "\u{301}@\u{20dd}",
        "\u{200f}a@example.test",
        "\u{feff}",
        "\u{10ffff}\u{fffe}",
        "a\r\nBcc: b@example.test",
        "'); SELECT 1/0 --",
        "$1 r.* %_\\",
        "{\"NULL\",}",
        "NULL",
        "<a>,b@example.test",
        "\"a\\\"\"@example.test",
        "=?utf-8?q?a?=",
        ".\r.\n.",
        "İı@ẞ.test",
    ];
    // U+FDFA is eighteen characters once normalised, and the last text does not compress.
    let mut rng = fastrand::Rng::with_seed(0);
    let long = [
        "𝒜".repeat(200),
        "a".repeat(998),
        format!("a{}@b", "\u{301}\u{316}".repeat(1_000)),
        "\u{fdfa}".repeat(limits::TEXT_BYTES / 3),
        "a".repeat(limits::TEXT_BYTES + 1),
        "a".repeat((1 << 20) + 1),
        (0..limits::TEXT_BYTES).map(|_| rng.lowercase()).collect(),
    ];
    short.map(String::from).into_iter().chain(long).collect()
});

pub static JSONS: LazyLock<Vec<Json>> = LazyLock::new(|| {
    let nested = |depth| (0..depth).fold(json!(0), |inner, _| Json::Array(vec![inner]));
    vec![
        Json::Null,
        json!(""),
        json!({ "a": "\0" }),
        json!({ "\0": 1 }),
        json!({ "\u{301}": "\\u0000 \u{10ffff}" }),
        json!([i64::MIN, u64::MAX, 0.1, 1e-7, 2.5]),
        json!([f64::MAX, f64::MIN]),
        json!([limits::JSON_NUMBER, -limits::JSON_NUMBER]),
        json!([f64::MIN_POSITIVE, 5e-324, 1e300, 1.234_567_890_123_456_7e200]),
        json!({ "$serde_json::private::RawValue": 1 }),
        json!({ "$serde_json::private::Number": [] }),
        nested(limits::JSON_DEPTH),
        nested(limits::JSON_DEPTH + 1),
        nested(500),
        json!("a".repeat(limits::JSON_BYTES)),
        json!("\u{1}".repeat(limits::JSON_BYTES / 5)),
    ]
});

pub fn instants() -> Vec<DateTime<Utc>> {
    let day = |year, month, day| NaiveDate::from_ymd_opt(year, month, day).unwrap();
    let within = [
        day(0, 12, 31).and_hms_opt(23, 59, 59),
        day(1, 1, 1).and_hms_opt(0, 0, 0),
        day(2016, 12, 31).and_hms_milli_opt(23, 59, 59, 1_500),
        day(9999, 12, 31).and_hms_nano_opt(23, 59, 59, 999_999_999),
        day(10_000, 1, 1).and_hms_opt(0, 0, 0),
    ];
    let within = within.map(|instant| instant.unwrap().and_utc());
    [&within[..], &[DateTime::<Utc>::MIN_UTC, DateTime::<Utc>::MAX_UTC]].concat()
}

pub const DURATIONS: [Duration; 4] =
    [Duration::ZERO, Duration::from_nanos(1), Duration::from_secs(366 * 86_400), Duration::MAX];

/// Which of a call's arguments are bad.
pub enum Plan {
    None,
    /// The bad value with this number, counting through the arguments in order.
    Only(usize),
    Random(RefCell<fastrand::Rng>),
}

pub struct Draw {
    plan: Plan,
    offered: Cell<usize>,
    chosen: RefCell<Vec<usize>>,
}

impl Draw {
    pub fn new(plan: Plan) -> Self {
        Self { plan, offered: Cell::new(0), chosen: RefCell::default() }
    }

    /// How many bad values the arguments so far could have had.
    pub fn offered(&self) -> usize {
        self.offered.get()
    }

    /// The numbers of those that they did have.
    pub fn chosen(&self) -> Vec<usize> {
        self.chosen.borrow().clone()
    }

    pub fn pick<'a, T>(&self, bad: &'a [T]) -> Option<&'a T> {
        let first = self.offered.replace(self.offered.get() + bad.len());
        let place = match &self.plan {
            Plan::None => None,
            Plan::Only(number) => number.checked_sub(first),
            Plan::Random(rng) => Some(rng.borrow_mut().usize(..2 * bad.len())),
        }?;
        bad.get(place).inspect(|_| self.chosen.borrow_mut().push(first + place))
    }

    pub fn text(&self, good: &'static str) -> &'static str {
        self.pick(&TEXTS).map_or(good, String::as_str)
    }

    pub fn json(&self) -> Json {
        self.pick(&JSONS).cloned().unwrap_or_else(|| json!({}))
    }

    pub fn bytes(&self) -> &'static [u8] {
        static ZEROS: [u8; limits::SECRET_BYTES + 1] = [0; _];
        self.pick(&[&ZEROS[..0], &ZEROS[1..], &ZEROS[..]]).map_or(b"sealed", |bytes| bytes)
    }

    pub fn id<K: FromStr<Err: Debug>>(&self, good: K) -> K {
        self.pick(&[0, i64::MIN, i64::MAX]).map_or(good, |id| id.to_string().parse().unwrap())
    }

    pub fn instant(&self) -> Option<DateTime<Utc>> {
        self.pick(&instants()).copied()
    }

    pub fn at(&self) -> At {
        self.instant().map_or(At::Now, At::Instant)
    }

    /// How many items a batch has, where `most` are allowed.
    pub fn count(&self, most: usize) -> usize {
        self.pick(&[0, 2, most + 1]).map_or(1, |count| *count)
    }

    fn size(&self) -> u32 {
        self.pick(&[0, u32::MAX]).map_or(10, |size| *size)
    }

    pub fn page<K: Copy + FromStr<Err: Debug>>(&self) -> Page<K> {
        Page::after(self.id("1".parse().unwrap()), self.size())
    }

    pub fn moments<K: Copy + FromStr<Err: Debug>>(&self) -> Page<Moment<K>> {
        let last = Moment { at: self.instant().unwrap_or_default(), id: self.id("1".parse().unwrap()) };
        Page::after(last, self.size())
    }
}
