//! The service, with made-up data in a temporary database.

use lastro::testing::TestDatabase;

#[tokio::main]
async fn main() -> Result<(), helpdesk::StartError> {
    let database = TestDatabase::with(&migration::history()).await;
    helpdesk::demo::fill(database.service()).await?;
    helpdesk::serve(database.service().clone()).await
}
