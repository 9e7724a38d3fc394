//! Paging an application's own queries, as the operations page theirs.

use sea_orm::sea_query::ValueType;
use sea_orm::{
    ColumnTrait, DbBackend, EntityTrait, Iterable, ModelTrait, Order, PrimaryKeyToColumn, PrimaryKeyTrait, QueryFilter,
    QueryOrder, QuerySelect, QueryTrait, Select, Value,
};

use super::{Db, read};
use crate::{Page, Paged, Result};

impl<K: Copy + Into<Value> + ValueType> Page<K> {
    /// This page of the rows of `query`, by ascending id. That replaces any order or limit of its own.
    ///
    /// ```no_run
    /// # use lastro::{Page, TenantTransaction, entity::tenancy::teams, sea_orm::EntityTrait};
    /// # async fn demo(tx: &TenantTransaction) -> lastro::Result<()> {
    /// let teams = Page::first(20).oldest_first(tx, teams::Entity::find()).await?;
    /// # Ok(()) }
    /// ```
    pub async fn oldest_first<E>(self, db: &dyn Db, query: Select<E>) -> Result<Paged<E::Model, K>>
    where
        E: EntityTrait<PrimaryKey: PrimaryKeyTrait<ValueType = K>>,
    {
        self.by_id(db, query, Order::Asc).await
    }

    /// Like [`Self::oldest_first`], by descending id.
    pub async fn newest_first<E>(self, db: &dyn Db, query: Select<E>) -> Result<Paged<E::Model, K>>
    where
        E: EntityTrait<PrimaryKey: PrimaryKeyTrait<ValueType = K>>,
    {
        self.by_id(db, query, Order::Desc).await
    }

    async fn by_id<E: EntityTrait>(
        self,
        db: &dyn Db,
        mut query: Select<E>,
        order: Order,
    ) -> Result<Paged<E::Model, K>> {
        let key = E::PrimaryKey::iter().next();
        let id = key.expect("a key of type `K` has a column").into_column();
        QueryTrait::query(&mut query).clear_order_by();
        let statement = query
            .apply_if(self.key(), |query, last| match order {
                Order::Desc => query.filter(id.lt(last)),
                _ => query.filter(id.gt(last)),
            })
            .order_by(id, order)
            .limit(self.limit().unsigned_abs())
            .build(DbBackend::Postgres);
        let rows = read(db, statement).await?.all()?;
        Ok(self.of(rows, |row: &E::Model| row.get(id).unwrap()))
    }
}
