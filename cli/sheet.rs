//! Reading a list as a spreadsheet saves it.
