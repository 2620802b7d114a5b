use super::*;

const NAME: Column = Column { headers: &["name", "student"], required: true };
const ROSTER: [Column; 3] =
    [NAME, Column { headers: &["command"], required: true }, Column { headers: &["folder"], required: false }];

fn cells(text: &str, columns: &[Column]) -> Vec<Vec<String>> {
    parse(text, columns).unwrap_or_else(|why| panic!("{text:?}: {why}")).into_iter().map(|row| row.cells).collect()
}

#[test]
fn every_way_of_saving_a_roster_reads_the_same() {
    for text in [
        "name,command,folder\nada,run a,x\nbo,run b,\n",
        "ada,run a,x\nbo,run b",
        "ada\trun a\tx\nbo\trun b\n",
        "sep=|\nname|command|folder\nada|run a|x\nbo|run b\n",
        "Class of 2026, spring;;\n;;\n Folder ;E-mail;NAME:;Command\nx;a@x;ada;run a\n;;;\n;b@x;bo;run b;;\n",
        "# submissions\n\"name\", \"command\", \"folder\"\n \"ada\" , \"run a\",x\n\nbo\u{a0},run b\n",
        "name,command,folder\nada,run a,x\nname,command,folder\nbo,run b\n",
        "```csv\nname,command,folder\nada,run a,x\nbo,run b\n```\n",
    ] {
        assert_eq!(cells(text, &ROSTER), [["ada", "run a", "x"], ["bo", "run b", ""]], "{text:?}");
    }
}

#[test]
fn quotes_are_kept_unless_they_enclose_the_cell() {
    let text = "name,command\n\"Li, \"\"Bo\"\"\",\"bot 1/run\" --fast\n";
    assert_eq!(cells(text, &ROSTER), [["Li, \"Bo\"", "\"bot 1/run\" --fast", ""]]);
}

#[test]
fn a_single_column_needs_no_delimiter() {
    for text in [
        "ada\nbo",
        "ada,,\nbo,,\n",
        "ada;\nbo;\n",
        "name,\nada,\nbo,\n",
        "name;;\nada;;\nbo;;",
        "name\nada,\nbo,",
        "Class list\n\nStudent\nada\nbo\n",
        "Title\nname\nada\nbo",
        "```\nada\nbo\n```\n",
    ] {
        assert_eq!(cells(text, &[NAME]), [["ada"], ["bo"]], "{text:?}");
    }
    assert_eq!(cells("Name\nLi, Bo\n", &[NAME]), [["Li, Bo"]]);
}

#[test]
fn the_preferred_header_wins() {
    assert_eq!(cells("student,name\nAda Byron,ada\n", &[NAME]), [["ada"]]);
}

#[test]
fn lines_are_counted_through_blank_rows_and_quoted_line_ends() {
    let rows = parse("name,note\n\nada,\"two\nlines\"\nbo,\n", &[NAME]).unwrap();
    assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [3, 5]);
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (text, columns, fault) in [
        ("name,command\nada,run\nbo,\n", &ROSTER[..], "line 3 has no command"),
        ("name,command\nada,run a,b\n", &ROSTER, "line 2: `b` is in no known column"),
        ("name,cmdline\nada,run\n", &ROSTER, "line 1: the header lacks a column"),
        ("name,name,command\na,b,c\n", &ROSTER, "two columns are called `name`"),
        ("ada;run a,b\nbo;run c,d\n", &ROSTER, "not clear what separates"),
        ("ada,ada@example.org\n", &[NAME], "start the file with a header"),
        ("ada\nstudent\nbo\n", &[NAME], "line 2 could be a header or an entry"),
        ("name\n\n", &[NAME], "lists nobody"),
        ("", &[NAME], "lists nobody"),
    ] {
        let why = parse(text, columns).unwrap_err();
        assert!(why.contains(fault), "{text:?}: {why}");
    }
}
