use super::*;

const NAME: Column = Column {
    what: "name",
    headers: &["bot", "name", "student", "student name"],
    required: true,
};
const ROSTER: [Column; 3] = [
    NAME,
    Column {
        what: "command",
        headers: &["command"],
        required: true,
    },
    Column {
        what: "folder",
        headers: &["folder"],
        required: false,
    },
];
const GRADEBOOK: &str = "Student,ID,SIS Login ID\n    Points Possible,,\n\"Byron, Ada\",1,abyron\n\"Li, Bo\",2,bli\n";

fn list(text: &str, columns: &[Column], choice: HeaderChoice) -> List {
    parse(text, columns, choice).unwrap_or_else(|why| panic!("{text:?}: {why}"))
}

fn cells(text: &str, columns: &[Column]) -> Vec<Vec<String>> {
    list(text, columns, HeaderChoice::Unstated)
        .rows
        .into_iter()
        .map(|row| row.cells)
        .collect()
}

fn names(text: &str, choice: HeaderChoice) -> Vec<String> {
    list(text, &[NAME], choice)
        .rows
        .into_iter()
        .flat_map(|row| row.cells)
        .collect()
}

#[test]
fn every_way_of_saving_a_roster_reads_the_same() {
    for text in [
        "name,command,folder\nada,run a,x\nbo,run b,\n",
        "ada,run a,x\nbo,run b",
        "ada\trun a\tx\nbo\trun b\n",
        "sep=|\nname|command|folder\nada|run a|x\nbo|run b\n",
        "Class of 2026, spring;;\n;;\n Folder ;E-mail;NAME:;Command\nx;a@x;ada;run a\n;;;\n;b@x;bo;run b;;\n",
        "Class of 2026, spring\nNames,Commands,Folders\nada,run a,x\nbo,run b\n",
        "# submissions\n\"name\", \"command\", \"folder\"\n \"ada\" , \"run a\",x\n\nbo\u{a0},run b\n",
        "# an open, \"quote\nada,run a,x\nbo,\"run b\"\n",
        "name,command,folder\nada,run a,x\nname,command,folder\nbo,run b\n",
        "```csv\nname,command,folder\nada,run a,x\nbo,run b\n```\n",
        "Week 3\n| Name | Command | Folder |\n|:--|---|--:|\n| **ada** | `run a` | x |\n| bo | run b | |\n",
        "name | command | folder\n--- | --- | ---\nada | run a | x\nbo | run b\n",
    ] {
        assert_eq!(
            cells(text, &ROSTER),
            [["ada", "run a", "x"], ["bo", "run b", ""]],
            "{text:?}"
        );
    }
}

#[test]
fn quotes_are_kept_unless_they_enclose_the_cell() {
    let text = "name,command\n\"Li, \"\"Bo\"\"\",\"bot 1/run\" --fast\n";
    assert_eq!(cells(text, &ROSTER), [["Li, \"Bo\"", "\"bot 1/run\" --fast", ""]]);
}

#[test]
fn a_hash_is_part_of_a_name_unless_a_space_follows_it_at_the_start_of_a_line() {
    let text = "#,name,command\n# gone,x,y\n1,#1 fan,run\n\"# 2\",C# bot,run c#\n";
    assert_eq!(cells(text, &ROSTER), [["#1 fan", "run", ""], ["C# bot", "run c#", ""]]);
}

#[test]
fn a_single_column_needs_no_delimiter() {
    for text in [
        "ada\nbo",
        "ada\n\nbo\n\n",
        "ada,,\nbo,,\n",
        "ada;\nbo;\n",
        "name,\nada,\nbo,\n",
        "name;;\nada;;\nbo;;",
        "name\nada,\nbo,",
        "Bots\n----\nada\nbo",
        "Student name\nada\nbo",
        "Class list\n\nStudent\nada\nbo\n",
        "## Class list\nada\nbo\n",
        "```\nada\nbo\n```\n",
        "| Bot |\n|---|\n| ada |\n| bo |\n",
    ] {
        assert_eq!(cells(text, &[NAME]), [["ada"], ["bo"]], "{text:?}");
    }
    assert_eq!(cells("Name\nLi, Bo\n", &[NAME]), [["Li, Bo"]]);
    assert_eq!(
        cells("Team 1\nTeam 2\nsep=x\n", &[NAME]),
        [["Team 1"], ["Team 2"], ["sep=x"]]
    );
}

#[test]
fn the_preferred_header_wins() {
    assert_eq!(cells("student,name\nAda Byron,ada\n", &[NAME]), [["ada"]]);
    assert_eq!(
        cells("Student,SIS Login ID,Bot\nAda Byron,abyron,ada\n", &[NAME]),
        [["ada"]]
    );
}

#[test]
fn a_column_of_ids_does_not_make_nicknames_real_names() {
    assert_eq!(cells("Name,Student ID\nada,1\n", &[NAME]), [["ada"]]);
    assert_eq!(
        cells("name,command,Student ID\nada,run,1\n", &ROSTER),
        [["ada", "run", ""]]
    );
}

#[test]
fn the_end_of_a_command_is_not_ignored_in_silence() {
    let notes = |text| list(text, &ROSTER, HeaderChoice::Unstated).notes.join("\n");
    assert!(notes("name,command,remark\nada,./bot --layers 8,4\n").contains("line 2: `4` is ignored"));
    assert!(!notes("name,command,remark\nada,\"./bot --layers 8\",4\n").contains("is ignored"));
}

#[test]
fn flags_settle_what_the_file_leaves_open() {
    let text = "ada\nzoe\nBot\ncarl\n";
    assert_eq!(names(text, HeaderChoice::Absent), ["ada", "zoe", "Bot", "carl"]);
    assert_eq!(names(text, HeaderChoice::Names("bot")), ["carl"]);
    assert_eq!(names(GRADEBOOK, HeaderChoice::Names("SIS Login ID")), ["abyron", "bli"]);
    assert_eq!(
        names(GRADEBOOK, HeaderChoice::Names("Student")),
        ["Byron, Ada", "Li, Bo"]
    );
    let why = parse("Nick\nada\n", &[NAME], HeaderChoice::Names("Team")).unwrap_err();
    assert_eq!(why, "no column is called `Team`; give --column one of line 1: `Nick`");
}

#[test]
fn every_line_and_column_that_is_left_out_is_in_a_note() {
    let list = list(
        "Week 3\nname,note\n\nada,\"two\nlines, or so\"\n# cy,\nname,note\nbo,\n",
        &[NAME],
        HeaderChoice::Unstated,
    );
    assert_eq!(list.rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 8]);
    assert_eq!(
        list.notes,
        [
            "the header is line 2; reading names from the column `name`; it also has `note`",
            "skipped line 1, `Week 3`",
            "lines 4 to 5 are one row, as quotes enclose a cell",
            "skipped line 6, `# cy,`",
            "skipped line 7, `name,note`",
        ]
    );
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (text, columns, fault) in [
        (
            "name,command\nada,run a,b\n",
            &ROSTER[..],
            "line 2: `b` is in no known column",
        ),
        ("name,cmdline\nada,run\n", &ROSTER, "line 1: the header lacks a column"),
        (
            "who,command\nada,run\n",
            &ROSTER,
            "choose one of `who`, `command` with --column",
        ),
        ("name,name,command\na,b,c\n", &ROSTER, "two columns are called `name`"),
        ("ada;run a,b\nbo;run c,d\n", &ROSTER, "not clear what separates"),
        (
            "ada,run\nname,command,folder\nzoe,run\n",
            &ROSTER,
            "line 2 could be a header or an entry",
        ),
        (
            "name,command\nada,\"run a\nbo,run b\"\n",
            &ROSTER,
            "line 2: a quote opens",
        ),
        (
            "name,command\n\"ada,run a\nbo,run b\n",
            &ROSTER,
            "line 2: a quote opens",
        ),
        (
            "name,note\nada,\"late\nbo,x\ncy,screen of 5\"\n",
            &[NAME],
            "line 2: a quote opens",
        ),
        ("ada,ada@example.org\n", &[NAME], "start the file with a header"),
        (
            "First name,Last name,ID number\nAda,Byron,1\n",
            &[NAME],
            "`Last name`, `ID number` with --column",
        ),
        ("ada\nzoe\nBot\ncarl\n", &[NAME], "line 3 could be a header or an entry"),
        ("ada\n\nname\n\ncarl\n", &[NAME], "line 3 could be a header or an entry"),
        ("Bot\nada\nBot\n", &[NAME], "line 3 repeats the header"),
        (
            "Spring 2027\nada\nbo\n",
            &[NAME],
            "line 1: `Spring 2027` could be a title",
        ),
        ("CS101\n\nada\nbo\n", &[NAME], "line 1: `CS101` could be a title"),
        (
            "Participants\nTeam 1\n",
            &[NAME],
            "line 1: `Participants` could be a title",
        ),
        ("Group\n1\n2\n", &[NAME], "line 1: `Group` could be a title"),
        ("- ada\n- bo\n", &[NAME], "line 1: `- ada` has a bullet"),
        (
            "| Nick |\n|---|\n| ada |\n",
            &[NAME],
            "choose one of `Nick` with --column",
        ),
        (
            "| Bot |\n|---|\n| ada |\n\nGood luck\n",
            &[NAME],
            "line 5 is outside the table",
        ),
        (
            GRADEBOOK,
            &[NAME],
            "line 1: the column `Student` seems to hold people's real names",
        ),
        ("Name,Student Number\nAda Byron,1\n", &[NAME], "real names"),
        ("Name,Email\nAda Byron,a@example.org\n", &[NAME], "real names"),
        ("Student,SIS User ID,command\nAda,1,run\n", &ROSTER, "real names"),
        ("name\n\n", &[NAME], "lists nobody"),
        ("", &[NAME], "lists nobody"),
    ] {
        let why = parse(text, columns, HeaderChoice::Unstated).unwrap_err();
        assert!(why.contains(fault), "{text:?}: {why}");
    }
}
