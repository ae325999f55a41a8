//! The UI and API legs. Both look only at what this run did.

mod api;
mod endpoint;
mod page;
mod ui;

pub use api::VerifyApi;
pub use page::VerifyPage;
pub use ui::VerifyUi;
