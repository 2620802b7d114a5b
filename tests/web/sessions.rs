//! Signing in, and what a cookie is good for.

use serde_json::json;

use super::forms::post;
use crate::{arbiter::cast::*, support::Served};

/// The cookie, as a browser sends it back.
fn sign_in(served: &Served, token: &str) -> String {
    let answer = post(served, "/me/sign-in", &[], &format!("token={token}"));
    assert_says(&answer.cookie, &["HttpOnly", "SameSite=Lax"]);
    assert!(!answer.cookie.contains(token));
    answer.cookie.split(';').next().unwrap().to_owned()
}

fn is_signed_in(served: &Served, cookie: &str) -> bool {
    served
        .request("GET", "/me", &[("cookie", cookie)], "")
        .1
        .contains("Sign out")
}

#[test]
fn a_session_ends_with_signing_out_and_with_its_token() {
    let (scratch, served) = arbiter(&[]);
    let token = scratch.ok(&["token", "add", "ada"]);
    assert_eq!(post(&served, "/me/sign-in", &[], "token=fp_wrong").status, 401);
    let [first, second] = [(); 2].map(|()| sign_in(&served, token.trim()));
    assert!(is_signed_in(&served, &first));
    post(&served, "/me/sign-out", &[("cookie", &first)], "");
    assert_eq!([&first, &second].map(|it| is_signed_in(&served, it)), [false, true]);
    scratch.ok(&["token", "revoke", "ada"]);
    assert!(!is_signed_in(&served, &second));
}

#[test]
fn only_the_admins_own_page_changes_a_tournament() {
    let (scratch, served) = arbiter(&[]);
    let student = sign_in(&served, scratch.ok(&["token", "add", "cy"]).trim());
    let admin = sign_in(&served, &served.admin);
    let id = served.create(rules(json!({})));
    let cancel = |cookie: &str, origin: &str| {
        let headers = [("cookie", cookie), ("origin", origin)];
        post(&served, &format!("/me/tournaments/{id}"), &headers, "action=cancel").status
    };
    assert_eq!(cancel(&student, &served.url), 401);
    for origin in ["https://elsewhere.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(cancel(&admin, origin), 403, "{origin}");
    }
    let path = format!("/api/v1/tournaments/{id}");
    assert_eq!(served.request("DELETE", &path, &[("cookie", &admin)], "").0, 401);
    let grades = format!("/me/tournaments/{id}/grades.csv");
    assert_eq!(served.request("GET", &grades, &[("cookie", &student)], "").0, 401);
    assert_eq!(served.get(&format!("/tournaments/{id}"))["status"], "running");

    assert_eq!(cancel(&admin, &served.url), 303);
    assert_eq!(served.get(&format!("/tournaments/{id}"))["status"], "cancelled");
}
