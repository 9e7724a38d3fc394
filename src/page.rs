//! Paging by key: a deep page costs what the first one does, and rows that come or go meanwhile
//! shift nothing.

use sea_orm::{Statement, Values};

/// Which part of a list to read. `K` is the key by which the list is ordered.
///
/// ```no_run
/// # async fn list(db: &dyn lastro::Db, tenant: lastro::TenantId) -> lastro::Result<()> {
/// let mut next = Some(lastro::Page::first(100));
/// while let Some(page) = next {
///     let teams = lastro::tenancy::teams(db, tenant, page).await?;
///     next = teams.next;
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page<K> {
    after: Option<K>,
    size: u32,
}

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paged<T, K> {
    /// Its rows.
    pub items: Vec<T>,
    /// The page that follows, unless this is the last.
    pub next: Option<Page<K>>,
}

/// The most rows in a page. Asking for more gives this many, and asking for none gives one.
pub const MAX_PAGE_SIZE: u32 = 500;

impl<K: Copy> Page<K> {
    /// The first `size` rows.
    pub fn first(size: u32) -> Self {
        Self { after: None, size: size.clamp(1, MAX_PAGE_SIZE) }
    }

    /// The `size` rows that follow the one with `key`.
    pub fn after(key: K, size: u32) -> Self {
        Self { after: Some(key), ..Self::first(size) }
    }

    /// The key after which it starts, to put in a link.
    pub fn key(&self) -> Option<K> {
        self.after
    }

    /// The LIMIT: one more than the size, which tells whether another page follows.
    pub(crate) fn limit(&self) -> i64 {
        i64::from(self.size) + 1
    }

    /// Gives a query that ends in ORDER BY its LIMIT, and hides that and every value from the planner.
    ///
    /// Knowing that a tenant is large, it would plan each call afresh, and walk the primary key in
    /// the hope of meeting the tenant's rows. Knowing that the usual tenant fits in a page, it would
    /// read a whole tenant and sort it. Knowing neither, it keeps one plan that reads in order.
    pub(crate) fn bound(&self, mut query: Statement) -> Statement {
        let values = &mut query.values.get_or_insert(Values(Vec::new())).0;
        values.push(self.limit().into());
        let text = format!("{} LIMIT ${}", query.sql, values.len());
        let mut pieces = text.split('$');
        query.sql = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
            let number = &piece[..piece.len() - rest.len()];
            query.sql.extend(["(SELECT $", number, ")", rest]);
        }
        query
    }

    /// Makes the page out of the rows that were read with [`Self::limit`].
    pub(crate) fn of<T>(self, mut items: Vec<T>, key: impl Fn(&T) -> K) -> Paged<T, K> {
        let more = items.len() > self.size as usize;
        items.truncate(self.size as usize);
        let next = items.last().filter(|_| more).map(|last| Self::after(key(last), self.size));
        Paged { items, next }
    }
}

impl<K: Copy + Into<i64>> Page<K> {
    /// The bound for `id > $n`.
    pub(crate) fn floor(&self) -> i64 {
        self.after.map_or(i64::MIN, Into::into)
    }
}

impl<K: Copy> Default for Page<K> {
    fn default() -> Self {
        Self::first(50)
    }
}
