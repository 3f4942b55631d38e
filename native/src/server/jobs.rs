//! The API: admits a job, stores its body, waits for its turn and streams its events.

use std::{
    convert::Infallible,
    io::Write,
    sync::{Arc, mpsc::Sender},
    time::Duration,
};

use axum::{
    Json,
    body::{Body, BodyDataStream},
    extract::{Query, State, rejection::QueryRejection},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use tempfile::{NamedTempFile, TempPath};
use tokio::{
    runtime::Handle,
    sync::{Mutex, OwnedSemaphorePermit, Semaphore, SetOnce, mpsc},
    task::block_in_place,
    time::timeout,
};
use warpmark_shared::job::{Devices, Event, JOB_HEADER, Job, limits};

use super::{
    devices::{self, Order, PATIENCE},
    refusal::Refusal,
};
use crate::select::DeviceOptions;

/// Jobs that may be uploading, waiting or running at once.
const QUEUE_LENGTH: usize = 16;
/// Events that may wait for a slow client before the job does.
const BACKLOG: usize = 4;
/// How long a refused upload is read and thrown away, so that its sender gets to see the refusal.
const LINGER: Duration = Duration::from_secs(5);

pub struct Queue {
    places: Arc<Semaphore>,
    /// One job runs at a time, in the order of arrival, so a benchmark has the machine to itself.
    turn: Arc<Mutex<()>>,
    orders: Sender<Order>,
    listing: Arc<SetOnce<Devices>>,
}

impl Queue {
    pub fn start(options: DeviceOptions) -> Self {
        let listing = Arc::new(SetOnce::new());
        let orders = devices::spawn(options, listing.clone());
        Self { places: Arc::new(Semaphore::new(QUEUE_LENGTH)), turn: Arc::default(), orders, listing }
    }

    async fn admit(
        &self,
        device: Option<usize>,
        headers: &HeaderMap,
    ) -> Result<(Job, OwnedSemaphorePermit), Refusal> {
        let length = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        check_size(length.unwrap_or(0))?;
        let json =
            headers.get(JOB_HEADER).ok_or_else(|| bad(format!("the `{JOB_HEADER}` header is missing")))?;
        let job = Job::from_json(json.as_bytes()).map_err(bad)?;
        let count = self.listing.wait().await.devices.len();
        if device.is_some_and(|index| index >= count) {
            return Err(bad(format!("`device` must be from 0 to {}", count - 1)));
        }
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("the server has {QUEUE_LENGTH} jobs already; try again"),
            )
        })?;
        Ok((job, place))
    }
}

fn bad(reason: impl ToString) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, reason)
}

fn check_size(bytes: u64) -> Result<(), Refusal> {
    limits::check_body(bytes).map_err(|fault| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, fault))
}

pub async fn list_devices(State(queue): State<Arc<Queue>>) -> Json<Devices> {
    Json(queue.listing.wait().await.clone())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    device: Option<usize>,
}

pub async fn submit(
    State(queue): State<Arc<Queue>>,
    target: Result<Query<Target>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    let mut upload = body.into_data_stream();
    let accepted = async {
        let device = target.map_err(bad)?.device;
        let (job, place) = queue.admit(device, &headers).await?;
        Ok((device, job, place, store(&mut upload).await?))
    };
    let (device, job, place, stored) = match accepted.await {
        Ok(accepted) => accepted,
        Err(refusal) => {
            // A client that asked before sending has sent nothing.
            if !headers.contains_key(header::EXPECT) {
                tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = upload.next().await {} }));
            }
            return Err(refusal);
        }
    };
    let ahead = QUEUE_LENGTH - queue.places.available_permits() - 1;
    let queued = stream::iter((ahead > 0).then(|| Event::Queued { ahead }.to_bytes()));
    let events = stream::once(run(queue, device, job, (place, stored))).flatten();
    let body = Body::from_stream(queued.chain(events).map(Ok::<_, Infallible>));
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response())
}

/// The body in a temporary file, with its size, unless it is empty.
async fn store(upload: &mut BodyDataStream) -> Result<Option<(TempPath, u64)>, Refusal> {
    let stalled = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the upload stalled");
    let unstored =
        |cause| Refusal::new(StatusCode::INSUFFICIENT_STORAGE, format!("cannot store the upload: {cause}"));
    let (mut file, mut size) = (None, 0);
    while let Some(piece) = timeout(PATIENCE, upload.next()).await.map_err(stalled)? {
        let piece = piece.map_err(bad)?;
        size += piece.len() as u64;
        check_size(size)?;
        let open = file.take().map_or_else(NamedTempFile::new, Ok).map_err(unstored)?;
        block_in_place(|| file.insert(open).write_all(&piece)).map_err(unstored)?;
    }
    Ok(file.map(|file| (file.into_temp_path(), size)))
}

/// A disconnect drops the stream, which frees the job's place, deletes its body and cancels it.
async fn run(
    queue: Arc<Queue>,
    device: Option<usize>,
    job: Job,
    held: (OwnedSemaphorePermit, Option<(TempPath, u64)>),
) -> impl Stream<Item = Vec<u8>> {
    let turn = queue.turn.clone().lock_owned().await;
    let (replies, events) = mpsc::channel(BACKLOG);
    let body = held.1.as_ref().map(|(path, size)| (path.to_path_buf(), *size));
    // Without the device thread the stream ends with no last event, which tells the client.
    let _ = queue.orders.send(Order { job, device, body, replies, runtime: Handle::current(), _turn: turn });
    stream::unfold((events, held), |(mut events, held)| async {
        Some((events.recv().await?, (events, held)))
    })
}
