//! Turns the address of a shared cache into a store. Credentials come only from the environment.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use object_store::aws::AmazonS3Builder;
use object_store::http::HttpBuilder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, HeaderMap, HeaderValue, ObjectStore, RetryConfig};
use url::Url;

use crate::diagnostic::{Diagnostic, Result};

/// Any of these tells the S3 client where its credentials are.
const AWS_CREDENTIALS: [&str; 4] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];

pub enum Address {
    Folder(PathBuf),
    WebDav(Url),
    S3(Url),
}

impl Address {
    /// No error repeats the address, since it may hold a password.
    pub fn parse(written: &str) -> Result<Self> {
        let refuse = |what: &str| Diagnostic::error(format!("the address of the shared cache {what}"));
        let forms = "give a folder, an http:// or https:// WebDAV address, or s3://BUCKET/PREFIX";
        if written.is_empty() {
            return Err(refuse("is empty").with_help(forms));
        }
        if !written.contains("://") {
            return Ok(Self::Folder(crate::files::absolute(Path::new(written))?));
        }
        let url = Url::parse(written).map_err(|error| refuse(&format!("is not valid: {error}")).with_help(forms))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            let help =
                "set BLKBUILD_CACHE_USER and BLKBUILD_CACHE_PASSWORD, BLKBUILD_CACHE_TOKEN, or the AWS_ variables";
            return Err(refuse("may not hold credentials or a query").with_help(help));
        }
        match url.scheme() {
            "file" => url.to_file_path().map(Self::Folder).map_err(|()| refuse("is not a local path").with_help(forms)),
            "http" | "https" => Ok(Self::WebDav(url)),
            "s3" if url.has_host() => Ok(Self::S3(url)),
            _ => Err(refuse("is of an unknown kind").with_help(forms)),
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Self::Folder(path) => path.display().to_string(),
            Self::WebDav(url) | Self::S3(url) => url.to_string(),
        }
    }

    /// Sends nothing yet.
    pub fn connect(&self, read_only: bool) -> object_store::Result<Box<dyn ObjectStore>> {
        // Each request has a deadline of its own, by its size.
        let client = ClientOptions::new().with_allow_http(true).with_timeout_disabled();
        let retry = RetryConfig { max_retries: 1, retry_timeout: Duration::from_secs(1), ..RetryConfig::default() };
        Ok(match self {
            Self::Folder(path) => {
                // Only the last folder is made: a missing one above it is more likely a share that is not mounted.
                if !read_only {
                    let _ = std::fs::create_dir(path);
                }
                Box::new(LocalFileSystem::new_with_prefix(path)?)
            }
            Self::WebDav(url) => {
                let client = client.with_default_headers(authorization());
                Box::new(
                    HttpBuilder::new().with_url(url.as_str()).with_client_options(client).with_retry(retry).build()?,
                )
            }
            Self::S3(url) => {
                let bucket = AmazonS3Builder::from_env().with_bucket_name(url.host_str().unwrap_or_default());
                // With no credentials the client would ask a cloud's metadata service for some.
                let is_anonymous = AWS_CREDENTIALS.iter().all(|name| env::var_os(name).is_none());
                let bucket = if is_anonymous { bucket.with_skip_signature(true) } else { bucket };
                let prefix = object_store::path::Path::from_url_path(url.path())?;
                Box::new(PrefixStore::new(bucket.with_client_options(client).with_retry(retry).build()?, prefix))
            }
        })
    }
}

fn authorization() -> HeaderMap {
    let basic = env::var("BLKBUILD_CACHE_USER").ok().map(|user| {
        let pair = format!("{user}:{}", env::var("BLKBUILD_CACHE_PASSWORD").unwrap_or_default());
        format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(pair))
    });
    let bearer = env::var("BLKBUILD_CACHE_TOKEN").ok().map(|token| format!("Bearer {}", token.trim()));
    let mut headers = HeaderMap::new();
    if let Some(mut value) = bearer.or(basic).and_then(|value| HeaderValue::from_str(&value).ok()) {
        value.set_sensitive(true);
        headers.insert("authorization", value);
    }
    headers
}
