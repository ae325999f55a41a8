//! What a clause means.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// A whole URL, or a path.
    Go {
        url: String,
    },
    Back,
    Forward,
    Reload,
    Click {
        element: Element,
        how: Click,
    },
    /// Presses the default button of the form that was filled last.
    Submit,
    /// Replaces a field's text.
    Type {
        field: Element,
        text: String,
    },
    /// Types what must never be shown.
    TypePassword {
        field: Element,
        password: Password,
    },
    /// Chooses options of a list, or a radio of the group that `field` names.
    Select {
        field: Element,
        options: Vec<String>,
    },
    Check {
        field: Element,
        checked: bool,
    },
    /// As `browser_press_key` spells it.
    Press {
        key: String,
    },
    Hover {
        element: Element,
    },
    /// With no field, to the page's only file input.
    Upload {
        field: Option<Element>,
        paths: Vec<String>,
    },
    Wait(Wait),
    /// With no password, the secret that [`secret_of`](crate::secret_of) names.
    LogIn {
        user: String,
        password: Option<Password>,
    },
    Verify(Claim),
    Screenshot {
        full_page: bool,
        filename: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Click {
    Single,
    Double,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Wait {
    Time(Duration),
    Text(String),
    TextGone(String),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Claim {
    Text {
        text: String,
        visible: bool,
    },
    Element {
        element: Element,
        visible: bool,
    },
    Checked {
        field: Element,
        checked: bool,
    },
    /// The page's whole URL or path, or with `is_part` any part of its URL.
    Url {
        url: String,
        is_part: bool,
    },
    Title {
        title: String,
        is_part: bool,
    },
}

/// An element as a person names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// Its whole label or text.
    pub name: String,
    /// The ARIA role, where the clause says "button", "link" or the like.
    pub role: Option<&'static str>,
    /// The name with the noun that followed it, where that may be a part of it, as in "Copy link".
    pub longer_name: Option<String>,
    /// A text of the row that holds it.
    pub row: Option<String>,
}

/// A password as it was written, which may be a `{{secret.NAME}}`.
#[derive(Clone, PartialEq)]
pub struct Password(pub String);

impl std::fmt::Debug for Password {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(crate::MASK)
    }
}
