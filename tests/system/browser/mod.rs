//! The browser tools, on the headless shell and on full Chromium.

/// Makes two tests of each `async fn(Browser)`. Only full Chromium puts cross-site frames in other processes.
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {
        on_both!(@ shell, Shell, $($test),+);
        on_both!(@ full, Full, $($test),+);
    };
    (@ $module:ident, $browser:ident, $($test:ident),+) => {
        mod $module {
            $(#[tokio::test]
            async fn $test() {
                super::$test(crate::browser::visit::Browser::$browser).await;
            })+
        }
    };
}

mod audit;
mod clicks;
mod confinement;
mod crashes;
mod dialogs;
mod django;
mod emulation;
mod fields;
mod flooding;
mod frames;
mod gestures;
mod launching;
pub mod libraries;
mod navigation;
mod network;
mod oracle;
mod pictures;
mod playwright;
mod reading;
mod refs;
pub mod visit;
mod waiting;
