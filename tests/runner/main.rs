//! The runner, the roles, the local servers and the command line.

#[tokio::test]
async fn a_test_database_is_migrated_and_open_to_the_service() {
    let db = lastro::testing::TestDatabase::new().await;
    let drift = lastro::migration::roles::drift(db.service()).await.unwrap();
    assert_eq!(drift, []);
}
