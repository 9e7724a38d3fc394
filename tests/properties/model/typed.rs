//! Text as people type it, with what the schema should make of it.
//!
//! Each value is spelled from its clean form, so the model needs no normaliser of its own. There
//! are few of them, so that keys collide.

use lastro::tenancy::LoginKind;

use super::run::Run;

pub struct Typed {
    pub text: String,
    pub clean: String,
    pub bad: bool,
}

impl Run {
    fn typed(&mut self, clean: String, spellings: &[String], bad: &[&str]) -> Typed {
        if self.odds(12) {
            let text = self.one(bad).to_owned();
            return Typed { clean: text.clone(), text, bad: true };
        }
        let spellings = [spellings, &[clean.clone(), format!(" {clean}\r\n")]].concat();
        Typed { text: self.one(&spellings), clean, bad: false }
    }

    pub fn name(&mut self) -> Typed {
        let clean = format!("Name {}", self.rng.u8(..4));
        self.typed(clean, &[], &["", " \t", &"é".repeat(201)])
    }

    pub fn code(&mut self) -> Typed {
        let clean = format!("code-{}", self.rng.u8(..4));
        self.typed(clean, &[], &["", "two words", "é", &"a".repeat(121)])
    }

    /// An address that is compared once folded.
    pub fn address(&mut self) -> Typed {
        let number = self.rng.u8(..12);
        let spellings = ["JOSÉ", "jose\u{301}", "ｊosé"].map(|user| format!("{user}{number}@Example.test"));
        self.typed(format!("josé{number}@example.test"), &spellings, &["jose", "a@b@c", "@example.test"])
    }

    pub fn login(&mut self) -> (LoginKind, Typed) {
        let kind = self.one(&[LoginKind::Email, LoginKind::Username, LoginKind::Phone, LoginKind::Cpf]);
        let digit = self.rng.u8(..3);
        let typed = match kind {
            LoginKind::Email => self.address(),
            LoginKind::Username => self.typed(format!("zoë{digit}"), &[format!("ZOE\u{308}{digit}")], &["zoе", "東"]),
            LoginKind::Phone => self.typed(
                format!("+55113000000{digit}"),
                &[format!("+55 (11) 3000-000{digit}")],
                &["11 3000-0000", "+5511300"],
            ),
            LoginKind::Cpf => {
                let (clean, spelled) =
                    self.one(&[("01234567890", "012.345.678-90"), ("11144477735", "111.444.777-35")]);
                self.typed(clean.into(), &[spelled.into()], &["12.345.678-90", "11111111111", "01234567891"])
            }
        };
        (kind, typed)
    }
}
