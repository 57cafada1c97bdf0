//! Generates the messages, their JSON forms, the stubs and the descriptor
//! set from the `.proto`, without `protoc`.

#[cfg(not(any(feature = "_stubs", feature = "_embed")))]
fn main() {}

#[cfg(any(feature = "_stubs", feature = "_embed"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    use prost::Message;

    println!("cargo::rerun-if-changed=proto");
    // The server embeds this folder, and the compiler would not notice a new file in it.
    println!("cargo::rerun-if-changed=src/board");
    let descriptors = protox::compile(["gameanalyzer/v1/game_analyzer.proto"], ["proto"])?;
    let encoded = descriptors.encode_to_vec();
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptors.bin"), &encoded)?;

    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .emit_fields()
        .build(&[".gameanalyzer"])?;

    // With default methods, a new RPC breaks no program that mocks the service.
    tonic_prost_build::configure()
        .bytes(".")
        .build_client(cfg!(feature = "_stubs"))
        .build_server(cfg!(feature = "proto"))
        .generate_default_stubs(true)
        .compile_fds(descriptors)?;
    Ok(())
}
