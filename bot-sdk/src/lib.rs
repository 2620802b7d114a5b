//! Write a bot for the fairply match server.
