//! The mail that every side handles. The peers' package includes this file too.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value as Json, json};

/// How many letters are requested in one call.
pub const BATCH: usize = 1_000;
/// How many clients request at once.
pub const CLIENTS: usize = 2;
/// The most deliveries that any side may have claimed and not yet recorded.
pub const IN_FLIGHT: usize = 256;

/// About 1 kB of text and 3 kB of HTML.
pub struct Letter {
    pub purpose: &'static str,
    pub context: Option<Json>,
    pub recipient: String,
    pub subject: String,
    pub text: String,
    pub html: String,
}

/// Seven in ten are everyday mail, and one in ten is about an administrator.
pub fn letter(number: usize) -> Letter {
    static BODIES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| (0..256).map(bodies).collect());
    const ADMINISTRATIVE: [&str; 4] =
        ["account_created", "new_affiliation", "account_email_changed", "administrative_change"];
    let about = match number % 10 {
        0 => Some("campus_administrator"),
        1 | 2 => Some("teacher"),
        _ => None,
    };
    let (text, html) = &BODIES[number % BODIES.len()];
    Letter {
        purpose: about.map_or("notification", |_| ADMINISTRATIVE[number / 10 % 4]),
        context: about.map(|kind| {
            json!({"user_id": number, "affiliation_ids": [number], "affiliation_types": [kind], "campus_ids": [1]})
        }),
        recipient: format!("user{number}@example.test"),
        subject: format!("Atualização da sua conta, nº {number}"),
        text: format!("Olá, user{number}!\n{text}"),
        html: format!("<h1>Olá, user{number}!</h1>\n{html}"),
    }
}

/// The tenant of a batch, out of 50: the first has a sixth of them.
pub fn tenant_of(batch: usize) -> i64 {
    50_f64.powf((batch as f64 * 0.618_034).fract()) as i64
}

/// The wait before a lone request. It varies, so that no poll falls in step with it.
pub fn idle_pause(number: usize) -> Duration {
    Duration::from_millis(fastrand::Rng::with_seed(number as u64).u64(15..45))
}

/// Words from a small vocabulary, so that bodies compress as prose does.
fn bodies(seed: u64) -> (String, String) {
    const STYLE: &str = "margin:0 0 16px;font-family:Helvetica,Arial,sans-serif;font-size:15px;line-height:22px";
    let mut random = fastrand::Rng::with_seed(seed);
    let mut word = || {
        let mut spelling = fastrand::Rng::with_seed(800_f64.powf(random.f64()) as u64);
        (0..spelling.usize(2..10)).map(|_| spelling.lowercase()).collect::<String>()
    };
    let lines: Vec<String> = (0..16).map(|_| [(); 10].map(|()| word()).join(" ")).collect();
    let html = lines.iter().map(|line| format!("<tr><td style=\"{STYLE}\">\n{line}</td></tr>\n"));
    (lines.join("\n"), html.collect())
}
