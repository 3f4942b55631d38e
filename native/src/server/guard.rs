//! Keeps other sites and other machines from using this one's devices.

use std::{io, net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use warpmark_shared::job::is_loopback;

use super::refusal::Refusal;

/// Workers start from a blob, so that they still can when the server has gone.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' blob:; \
    style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";

pub struct Guard {
    /// What the API asks for on any bind but loopback.
    pub token: Option<String>,
}

impl Guard {
    pub fn for_address(address: IpAddr) -> io::Result<Self> {
        if address.is_loopback() {
            return Ok(Self { token: None });
        }
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|cause| io::Error::other(format!("no token can be made: {cause}")))?;
        Ok(Self { token: Some(const_hex::encode(secret)) })
    }

    fn admit(&self, path: &str, headers: &HeaderMap) -> Result<(), Refusal> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        let foreign = |origin: &str| origin.split_once("://").is_none_or(|(_, site)| site != host);
        if text(header::ORIGIN).is_some_and(foreign) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
        }
        match &self.token {
            // Another name for a loopback address is how DNS rebinding looks.
            None if !host.parse::<Authority>().is_ok_and(|name| is_loopback(name.host())) => {
                Err(Refusal::new(StatusCode::FORBIDDEN, "the Host must be localhost or a loopback address"))
            }
            Some(token) if path.starts_with("/api/") => {
                let given = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
                given.filter(|given| same_secret(given, token)).map(drop).ok_or_else(|| {
                    Refusal::new(
                        StatusCode::UNAUTHORIZED,
                        "the server needs its token: use the whole URL that it printed at start",
                    )
                })
            }
            _ => Ok(()),
        }
    }
}

/// Takes as long wherever the first difference is.
fn same_secret(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.admit(request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn another_bind_gets_a_fresh_token_that_only_the_api_asks_for() {
        let new = || Guard::for_address(Ipv4Addr::UNSPECIFIED.into()).unwrap();
        let guard = new();
        assert_ne!(guard.token, new().token);
        let admits = |path, token: &str| {
            let headers =
                [(header::HOST, "gpu-box:80".into()), (header::AUTHORIZATION, format!("Bearer {token}"))];
            let headers =
                headers.into_iter().map(|(name, value): (_, String)| (name, value.parse().unwrap()));
            guard.admit(path, &headers.collect()).is_ok()
        };
        let token = guard.token.as_deref().unwrap();
        assert!(admits("/api/jobs", token));
        assert!(admits("/index.html", ""));
        for wrong in ["", &token[1..], &"0".repeat(token.len())] {
            assert!(!admits("/api/jobs", wrong), "{wrong:?}");
        }
    }
}
