//! `export`: CSV and Arrow files.

use std::fs::{self, File};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int32Type, Int64Type};
use arrow_ipc::reader::FileReader;
use arrow_schema::DataType;

use crate::run;
use crate::support::Server;

async fn arrow_file(flags: &str, input: &str) -> Vec<RecordBatch> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("moves.arrow");
    let outcome = run(
        &format!("export {flags} --output {}", path.display()),
        input,
    )
    .await;
    assert_eq!((outcome.code, &*outcome.out, &*outcome.err), (0, "", ""));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    FileReader::try_new(File::open(path).unwrap(), None)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[tokio::test]
async fn csv_has_a_header_and_exact_figures() {
    let moves = "game,ply,player,side,index,value,player_one_score,player_two_score";
    let margins = format!("{moves},margin_if_left,margin_if_right");
    for (line, expected) in [
        ("export []", format!("{moves}\n")),
        (
            "export [4] [0.5,1.25]",
            format!(
                "{moves}\n0,1,1,left,0,4,4,0\n1,1,1,right,1,1.25,1.25,0\n1,2,2,left,0,0.5,1.25,0.5\n"
            ),
        ),
        (
            "export 1 5 --played L --content evaluated-line",
            format!("{margins}\n0,2,2,left,1,5,1,5,-4,-4\n"),
        ),
        (
            "export 1 5 --played L --content review",
            format!("{margins},grade,points_lost,stakes\n0,1,1,left,0,1,1,0,-4,4,blunder,4,game\n"),
        ),
    ] {
        assert_eq!(run(line, "").await.out, expected);
    }
}

#[tokio::test]
async fn an_arrow_file_holds_more_games_than_one_call_takes() {
    let server = Server::start(&[]).await;
    let input = String::from_iter((0..10_003).map(|game| format!("[{}]\n", game + 1)));
    for flags in [String::new(), format!("--server {}", server.address)] {
        let batches = arrow_file(&flags, &input).await;
        let games = batches
            .iter()
            .flat_map(|batch| batch["game"].as_primitive::<Int32Type>().values());
        let values = batches
            .iter()
            .flat_map(|batch| batch["value"].as_primitive::<Int64Type>().values());
        assert!(games.copied().eq(0..10_003) && values.copied().eq(1..=10_003));
    }
    assert_eq!(server.metric(&["started_total", "Export"]).await, 2.0);
}

#[tokio::test]
async fn decimals_are_of_arrow_s_decimal_type() {
    let batches = arrow_file("", "[9e18] [0.5, 1.25]").await;
    let values = batches[0]["value"].as_primitive::<Decimal128Type>();
    assert_eq!(
        batches[0]["value"].data_type(),
        &DataType::Decimal128(38, 2)
    );
    assert_eq!(values.values(), &[9 * 10i128.pow(20), 125, 50]);
}

#[tokio::test]
async fn a_failure_leaves_the_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("moves.csv");
    // The second call fails, when many rows are out.
    let input = "[1, 2]\n".repeat(10_000) + "[5]\n";
    for before in [None, Some("older")] {
        before.inspect(|text| fs::write(&path, text).unwrap());
        let outcome = run(
            &format!(
                "export --played LL --content review --output {}",
                path.display()
            ),
            &input,
        )
        .await;
        assert!(
            outcome.code == 1 && outcome.err.contains("games[10000]: more moves"),
            "{outcome:?}"
        );
        assert_eq!(fs::read_to_string(&path).ok().as_deref(), before);
        assert_eq!(
            fs::read_dir(folder.path()).unwrap().count(),
            before.iter().len()
        );
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_failure_to_write_names_the_file_and_the_cause() {
    for (path, cause) in [
        ("/dev/full", "No space"),
        ("/absent/moves.csv", "No such file"),
    ] {
        let outcome = run(&format!("export 1 5 2 --output {path}"), "").await;
        assert!(
            outcome.code == 1
                && outcome
                    .err
                    .contains(&format!("cannot write {path}: {cause}")),
            "{outcome:?}"
        );
    }
}

#[tokio::test]
async fn the_name_of_another_format_is_refused_unless_the_format_is_given() {
    let folder = tempfile::tempdir().unwrap();
    for (name, flag, start) in [
        ("x.parquet", "", None),
        ("x.XLSX", "", None),
        ("x.csv.gz", "", None),
        ("x.json", "", None),
        ("x.parquet", "--format csv", Some("game,")),
        ("x.ARROW", "", Some("ARROW")),
        ("x.out", "", Some("game,")),
        ("x", "", Some("game,")),
    ] {
        let path = folder.path().join(name);
        let outcome = run(&format!("export 1 5 {flag} -o {}", path.display()), "").await;
        let written = fs::read(path).ok();
        assert_eq!(
            written.as_ref().map(|it| &it[..5]),
            start.map(str::as_bytes)
        );
        assert!(start.is_some() || (outcome.code == 2 && outcome.err.contains("Python")));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_stays_and_its_target_is_written() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [link, middle, target, circle] = ["a", "b", "in/c", "d"].map(|it| folder.path().join(it));
    fs::create_dir(folder.path().join("in")).unwrap();
    symlink(&middle, &link).unwrap();
    symlink("in/c", &middle).unwrap();
    symlink("d", &circle).unwrap();
    // First it dangles, and then it does not.
    for number in [7, 8] {
        run(&format!("export {number} -o {}", link.display()), "").await;
        assert!(link.is_symlink() && middle.is_symlink());
        let end = format!("{number},{number},0\n");
        assert!(fs::read_to_string(&target).unwrap().ends_with(&end));
    }
    let outcome = run(&format!("export 7 -o {}", circle.display()), "").await;
    assert!(outcome.err.contains("too many symbolic links") && circle.is_symlink());
}

#[cfg(unix)]
#[tokio::test]
async fn a_partial_file_is_as_private_as_the_old_and_a_signal_leaves_only_that() {
    use std::os::unix::{fs::PermissionsExt, process::ExitStatusExt};

    use tokio::{io::AsyncReadExt, net::TcpListener, process::Command};

    use crate::{spawn, support::soon};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("moves.csv");
    fs::write(&path, "older").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    let entries = |path: &_| fs::read_dir(path).into_iter().flatten().flatten();
    let files = || entries(folder.path()).count();
    let partial = || entries(folder.path()).find_map(|it| entries(&it.path()).next());
    for signal in [2, 15] {
        // A server that never answers keeps the export under way.
        let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = server.local_addr().unwrap();
        let line = format!("export 1 5 --server {address} -o {}", path.display());
        let mut child = spawn(&line, b"").await;
        let (mut socket, mut request) = (soon(server.accept()).await.unwrap().0, Vec::new());
        while partial().is_none() {
            assert_ne!(soon(socket.read_buf(&mut request)).await.unwrap(), 0);
        }
        assert_eq!(
            partial().unwrap().metadata().unwrap().permissions().mode() & 0o177,
            0
        );
        let kill = format!("kill -{signal} {}", child.id().unwrap());
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .await
            .unwrap();
        assert_eq!(soon(child.wait()).await.unwrap().signal(), Some(signal));
        assert_eq!(
            (files(), &*fs::read_to_string(&path).unwrap()),
            (1, "older")
        );
    }
    for mode in [0o600, 0o640, 0o664] {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(
            run(&format!("export 1 -o {}", path.display()), "")
                .await
                .code,
            0
        );
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}
