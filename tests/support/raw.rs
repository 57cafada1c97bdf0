//! An HTTP/2 client that sends whatever bytes it is given.

use std::future::{poll_fn, ready};
use std::io::Write;

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use tokio::net::TcpStream;
use tonic::{Code, Status};

pub const PREDICT: &str = "/gameanalyzer.v1.GameAnalyzer/Predict";
pub const BATCH_PREDICT: &str = "/gameanalyzer.v1.GameAnalyzer/BatchPredict";
pub const TRACE: &str = "/gameanalyzer.v1.GameAnalyzer/Trace";
pub const TRACE_DECIMAL: &str = "/gameanalyzer.v1.GameAnalyzer/TraceDecimal";
pub const TRACE_VARIANT: &str = "/gameanalyzer.v1.GameAnalyzer/TraceVariant";
pub const REVIEW: &str = "/gameanalyzer.v1.GameAnalyzer/Review";
pub const SOLVE: &str = "/gameanalyzer.v1.GameAnalyzer/Solve";
pub const EXPLAIN: &str = "/gameanalyzer.v1.GameAnalyzer/Explain";
pub const EXPORT: &str = "/gameanalyzer.v1.GameAnalyzer/Export";
pub const HEALTH: &str = "/grpc.health.v1.Health/Check";

pub fn prefix(compressed: bool, len: usize) -> Vec<u8> {
    [&[u8::from(compressed)], &(len as u32).to_be_bytes()[..]].concat()
}

pub fn frame(compressed: bool, message: &[u8]) -> Bytes {
    [&prefix(compressed, message.len()), message]
        .concat()
        .into()
}

pub fn framed(message: &impl prost::Message) -> Bytes {
    frame(false, &message.encode_to_vec())
}

/// `value` as a length-delimited field.
pub fn field(number: u8, value: &[u8]) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    prost::encode_length_delimiter(value.len(), &mut bytes).unwrap();
    bytes.extend(value);
    bytes
}

pub fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

#[derive(Clone)]
pub struct Raw(pub SendRequest<Bytes>);

impl Raw {
    /// With the windows of tonic's client.
    pub async fn connect(address: &str) -> Self {
        Self::with_window(address, 2 << 20).await
    }

    pub async fn with_window(address: &str, window: u32) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut builder = h2::client::Builder::new();
        builder
            .initial_window_size(window)
            .initial_connection_window_size(5 << 20);
        let (sender, connection) = builder.handshake(socket).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    /// Starts a call, and leaves its upload open.
    pub async fn open(
        &self,
        path: &str,
        headers: &[(&str, &str)],
    ) -> (ResponseFuture, h2::SendStream<Bytes>) {
        let mut request = http::Request::post(format!("http://localhost{path}"));
        for (name, value) in [("content-type", "application/grpc"), ("te", "trailers")]
            .iter()
            .chain(headers)
        {
            request = request.header(*name, value.as_bytes());
        }
        let mut sender = self.0.clone().ready().await.unwrap();
        sender
            .send_request(request.body(()).unwrap(), false)
            .unwrap()
    }

    pub async fn send(&self, path: &str, headers: &[(&str, &str)], body: Bytes) -> ResponseFuture {
        let (response, mut upload) = self.open(path, headers).await;
        // The server may have answered, and closed the stream, already.
        _ = upload.send_data(body, true);
        response
    }

    /// That of a request with an empty message.
    pub async fn http_status(&self, method: &str, path: &str, content_type: Option<&str>) -> u16 {
        let uri = format!("http://localhost{path}");
        let mut request = http::Request::builder().method(method).uri(uri);
        if let Some(value) = content_type {
            request = request.header("content-type", value);
        }
        let mut sender = self.0.clone().ready().await.unwrap();
        let (response, mut upload) =
            (sender.send_request(request.body(()).unwrap(), false)).unwrap();
        _ = upload.send_data(frame(false, &[]), true);
        response.await.unwrap().status().as_u16()
    }

    /// Waits until the connection takes no new call, and tells why.
    pub async fn goaway(&self) -> h2::Error {
        let mut looks = tokio::time::interval(std::time::Duration::from_millis(5));
        super::soon(async {
            loop {
                looks.tick().await;
                if let Err(error) = self.0.clone().ready().await {
                    return error;
                }
            }
        })
        .await
    }

    /// The reply's body.
    pub async fn call(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: Bytes,
    ) -> Result<Vec<u8>, Status> {
        let mut reply = Vec::new();
        let response = self.send(path, headers, body).await;
        read(response, |data| reply.extend_from_slice(data)).await?;
        Ok(reply)
    }
}

/// Passes each DATA frame to `visit`. A reset is UNKNOWN, without a reason.
pub async fn read(response: ResponseFuture, mut visit: impl FnMut(&[u8])) -> Result<(), Status> {
    read_paced(response, |data| {
        visit(&data);
        ready(())
    })
    .await
}

/// Grants window for a frame only once `visit` is done with it.
pub async fn read_paced<F: Future>(
    response: ResponseFuture,
    mut visit: impl FnMut(Bytes) -> F,
) -> Result<(), Status> {
    let broken = |error: h2::Error| Status::unknown(error.to_string());
    let (head, mut body) = response.await.map_err(broken)?.into_parts();
    let status = match Status::from_header_map(&head.headers) {
        Some(status) => status,
        None => {
            while let Some(data) = body.data().await {
                let data = data.map_err(broken)?;
                visit(data.clone()).await;
                _ = body.flow_control().release_capacity(data.len());
            }
            let trailers = poll_fn(|cx| body.poll_trailers(cx)).await.map_err(broken)?;
            Status::from_header_map(&trailers.unwrap()).unwrap()
        }
    };
    if status.code() == Code::Ok {
        Ok(())
    } else {
        Err(status)
    }
}

/// Reads a reply to its end, and tells how many bytes it had.
pub async fn discard(response: ResponseFuture) -> Result<usize, Status> {
    let mut len = 0;
    read(response, |data| len += data.len()).await?;
    Ok(len)
}
