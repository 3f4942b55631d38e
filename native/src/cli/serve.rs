//! `warpmark serve`, which is also what `warpmark` alone does.

use std::{io, path::PathBuf};

use super::Global;
use crate::{
    failure::{Failure, Outcome},
    output,
    server::{Server, site},
};

const USUAL_PORT: u16 = 4542;

#[derive(clap::Args, Debug, Default, PartialEq)]
#[group(id = "server")]
#[command(next_help_heading = "Server options")]
pub struct Args {
    /// The address to listen on; any but loopback needs the token that is printed [default: 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// 0 picks a free one [default: 4542, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// Save the web app as a static site in this folder, and do not serve
    #[arg(long, value_name = "DIR", conflicts_with_all = ["host", "port"])]
    write_site: Option<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    if let Some(folder) = &args.write_site {
        return site::write_to(folder);
    }
    let (host, port) = (args.host.as_deref().unwrap_or("127.0.0.1"), args.port.unwrap_or(USUAL_PORT));
    let server = match Server::bind(host, port) {
        Err(cause) if cause.kind() == io::ErrorKind::AddrInUse && args.port.is_none() => {
            Server::bind(host, 0)
        }
        bound => bound,
    };
    let server =
        server.map_err(|cause| Failure::at(format_args!("cannot listen on {host}, port {port}"), cause))?;
    let url = server.url();
    output::print(|out| writeln!(out, "{url}"))?;
    if let Some(token) = server.token() {
        global.note(format_args!("other machines can connect, over plain HTTP, with the token {token}"));
    }
    global.note("serving until Ctrl-C");
    if !args.no_open && open::that_detached(&url).is_err() {
        global.note("no browser could be started; open the address above in one");
    }
    server.run(global.device.clone()).map_err(|cause| Failure::at("the server stopped", cause))
}
