//! `completions`.

use crate::run;

/// macOS has a bash that is too old.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn bash_completes_commands_flags_and_values() {
    let script = run("completions bash", "").await.out;
    for (words, offered) in [
        ("pre", "predict"),
        ("serve --max-w", "--max-wait"),
        ("deal --difficulty h", "hard"),
    ] {
        let ask = format!(
            r#"COMP_WORDS=(game-analyzer {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            function=$(complete -p game-analyzer | sed -E 's/.*-F ([^ ]+).*/\1/')
            $function game-analyzer "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let output = tokio::process::Command::new("bash")
            .args(["-c", &format!("{script}\n{ask}")])
            .output()
            .await
            .unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), offered);
    }
}

#[tokio::test]
async fn other_shells_get_a_script() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(
            run(&format!("completions {shell}"), "")
                .await
                .out
                .contains("max-wait")
        );
    }
    assert_eq!(run("completions dos", "").await.code, 2);
}
