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
    /// Answers an open `alert` or `confirm`.
    Dialog {
        accept: bool,
    },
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
    /// Gives a field a text, an option or a state, as its kind needs.
    Set {
        field: Element,
        value: String,
    },
    /// Types what must never be shown.
    TypePassword {
        field: Element,
        password: Password,
    },
    /// Chooses options of a list.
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
    Enabled {
        element: Element,
        enabled: bool,
    },
    Value {
        field: Element,
        value: String,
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
    /// The ARIA role, or `field` for any field, where the clause says "button", "link" or the like.
    pub role: Option<&'static str>,
    /// The name with the noun that followed it, where that may be a part of it, as in "Copy link".
    pub longer_name: Option<String>,
    /// A text of the row that holds it.
    pub row: Option<String>,
}

/// A password as it was written, which may be a `{{secret.NAME}}`.
#[derive(Clone, PartialEq)]
pub struct Password(pub String);

impl Password {
    pub(crate) fn is_placeholder(&self) -> bool {
        let inner = self.0.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
        let name = inner.and_then(|inner| inner.strip_prefix("secret."));
        name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    }
}

impl std::fmt::Debug for Password {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(crate::MASK)
    }
}
