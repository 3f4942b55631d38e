//! Serves the web app, and runs its jobs on this machine's devices. docs/server.md describes the API.

mod devices;
mod guard;
mod jobs;
mod refusal;
pub mod site;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
};

use axum::{
    Router, middleware,
    routing::{get, post},
    serve::ListenerExt,
};

use self::{guard::Guard, jobs::Queue};
use crate::{interrupt, select::DeviceOptions};

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    guard: Guard,
}

impl Server {
    pub fn bind(host: &str, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((host, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        Ok(Self { listener, address, guard: Guard::for_address(address.ip())? })
    }

    /// The page's address, with the token if there is one.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() && address.is_ipv4() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let token = self.token().map(|token| format!("#&token={token}")).unwrap_or_default();
        format!("http://{address}/{token}")
    }

    pub fn token(&self) -> Option<&str> {
        self.guard.token.as_deref()
    }

    /// Serves until Ctrl-C. `options` choose the device for jobs that name none.
    pub fn run(self, options: DeviceOptions) -> io::Result<()> {
        // Winding up deletes the stored uploads.
        interrupt::watch();
        let app = Router::new()
            .route("/api/devices", get(jobs::list_devices))
            .route("/api/jobs", post(jobs::submit))
            .fallback_service(get(site::file))
            .layer(middleware::from_fn_with_state(Arc::new(self.guard), guard::check))
            .with_state(Arc::new(Queue::start(options)));
        // Two threads move bytes; the rest of the processor is left to the workloads.
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?.block_on(async {
            // A job's events are small writes, which must not wait for each other's acknowledgement.
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::select! {
                ended = axum::serve(listener, app) => ended,
                () = interrupt::until_requested() => Ok(()),
            }
        })
    }
}
