//! Paging a query of the caller's own.

use lastro::entity::tenancy::teams::{Column, Entity};
use lastro::sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};
use lastro::{Page, tenancy};

use crate::world::World;

#[tokio::test]
async fn a_query_is_paged_by_id_in_either_direction_and_keeps_its_filter() {
    let world = World::new().await;
    for name in ["d", "c", "left out", "b", "a"] {
        tenancy::create_team(world.db(), world.tenant, name).await.unwrap();
    }
    let query = Entity::find().filter(Column::Name.ne("left out")).order_by_asc(Column::Name);

    for (newest, expected) in [(false, ["dc", "ba"]), (true, ["ab", "cd"])] {
        let (mut pages, mut next) = (Vec::<String>::new(), Some(Page::first(2)));
        while let Some(page) = next {
            let paged = match newest {
                true => page.newest_first(world.db(), query.clone()).await,
                false => page.oldest_first(world.db(), query.clone()).await,
            };
            let paged = paged.unwrap();
            pages.push(paged.items.into_iter().map(|team| team.name).collect());
            next = paged.next;
        }
        assert_eq!(pages, expected);
    }
}
