//! What tools leave in a folder, and is no part of a submission.

const FOLDERS: [&str; 5] = ["__MACOSX", "__pycache__", "site-packages", "target", "venv"];
const FILES: [&str; 2] = ["Thumbs.db", "desktop.ini"];

const DOCUMENT_ENDINGS: [&str; 6] = [".pdf", ".doc", ".docx", ".odt", ".pptx", ".md"];

/// Whether the file of this name is for people to read, as a report is.
pub fn is_document(filename: &str) -> bool {
    let filename = filename.to_ascii_lowercase();
    DOCUMENT_ENDINGS.iter().any(|ending| filename.ends_with(ending)) || filename == "readme.txt"
}

/// Whether the file or folder at `path`, which has `/` between its parts, is left out.
pub(crate) fn is_clutter(path: &str, is_folder: bool) -> bool {
    let mut parts: Vec<_> = path.split('/').collect();
    // Hidden files are where secrets are kept, as in `.env` and `.git`. Cargo needs its own for vendored crates.
    if parts
        .iter()
        .any(|part| part.starts_with('.') && !part.starts_with(".cargo"))
    {
        return true;
    }
    let file = parts.pop_if(|_| !is_folder);
    file.is_some_and(|file| FILES.contains(&file) || file.starts_with("fairply.db"))
        || parts.iter().any(|folder| FOLDERS.contains(folder))
}
