//! The wire formats, the derives and the city's payloads, through the public API.

mod derive;
