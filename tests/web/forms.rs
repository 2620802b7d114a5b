//! Sending forms as a browser does.

use crate::support::{Served, WAIT_TIMEOUT};

pub struct Answer {
    pub status: u16,
    pub location: String,
    pub cookie: String,
    pub body: String,
}

/// Posts `form`, and follows no redirect.
pub fn post(served: &Served, path: &str, headers: &[(&str, &str)], form: &str) -> Answer {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent: ureq::Agent = config
        .max_redirects(0)
        .timeout_global(Some(WAIT_TIMEOUT))
        .build()
        .into();
    let mut request = agent.post(format!("{}{path}", served.url));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let mut response = request.send(form).unwrap();
    let header = |name| {
        response
            .headers()
            .get(name)
            .map_or("", |it| it.to_str().unwrap())
            .to_owned()
    };
    Answer {
        status: response.status().as_u16(),
        location: header("location"),
        cookie: header("set-cookie"),
        body: response.body_mut().read_to_string().unwrap(),
    }
}
