//! Text however an editor or a spreadsheet saved it.

/// The text of a file, with `\n` line ends and no byte-order mark.
///
/// Bytes that are neither UTF-8 nor marked as UTF-16 are Latin-1, in its Windows form: that has `…` and quotation
/// marks where the ISO form has only control codes.
pub fn decode(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let unmarked = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    // Joining files leaves marks in the middle, and DOS editors end a file with Ctrl-Z.
    let text = unmarked.decode(bytes).0.replace(['\u{feff}', '\u{1a}'], "");
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_common_way_of_saving_reads_the_same() {
        let utf16: Vec<u8> = "\u{feff}Zoë\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf8 = ["Zoë\nb", "\u{feff}Zoë\r\nb", "\u{feff}Zoë\n\u{feff}b", "Zoë\r\r\nb\u{1a}"].map(str::as_bytes);
        for bytes in utf8.into_iter().chain([&b"Zo\xeb\rb"[..], &utf16]) {
            assert_eq!(decode(bytes), "Zoë\nb");
        }
    }
}
