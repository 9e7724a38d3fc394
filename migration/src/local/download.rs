//! Getting the server programs where none are installed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use postgresql_embedded::{PostgreSQL, Settings, VersionReq};

use super::Programs;
use crate::{Error, Result};

/// Where downloads are kept, a folder per version.
pub(super) fn folder() -> PathBuf {
    // Root's server runs under another account, which cannot enter root's home.
    let home = env::home_dir().filter(|_| !rustix::process::geteuid().is_root());
    home.map_or("/var/cache".into(), |home| home.join(".cache")).join("lastro/postgresql")
}

pub(super) async fn fetch() -> Result<Programs> {
    fetch_from(Settings::new(), &folder()).await
}

async fn fetch_from(mut settings: Settings, folder: &Path) -> Result<Programs> {
    // The library would also make a cluster, unless it finds one, and `initdb` refuses root.
    let marker = settings.data_dir.join("postgresql.conf");
    fs::write(&marker, "").map_err(|cause| Error::io(marker, cause))?;
    settings.installation_dir = folder.into();
    settings.version = VersionReq::parse("=18").expect("a valid requirement");
    let mut installer = PostgreSQL::new(settings);
    installer.setup().await.map_err(|cause| {
        Error::Server(format!(
            "PostgreSQL 15 or later is not installed, and downloading it failed ({cause}); install \
             it with `sudo apt install postgresql` or `brew install postgresql@18`, or name its \
             bin folder in LASTRO_PG_BIN"
        ))
    })?;
    Programs::at(installer.settings().binary_dir())
}

#[cfg(test)]
mod tests {
    use super::{Settings, fetch_from};

    #[tokio::test]
    async fn a_failed_download_names_the_apt_and_brew_commands() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let mut settings = Settings::new();
        settings.releases_url = format!("http://{}/releases", listener.local_addr().unwrap());
        let folder = tempfile::tempdir().unwrap();
        let message = fetch_from(settings, folder.path()).await.unwrap_err().to_string();
        assert!(message.contains("apt install postgresql"), "{message}");
        assert!(message.contains("brew install postgresql"), "{message}");
    }
}
