//! The comments of the `.proto`.

use prost_types::{FileDescriptorProto, source_code_info::Location};

/// By its places in the descriptor's lists.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Service,
    Rpc(usize),
    Message(usize),
    Field(usize, usize),
    Enum(usize),
    EnumValue(usize, usize),
}

/// Empty if it has none.
pub(super) fn comment_on(file: &FileDescriptorProto, item: Item) -> String {
    // The numbers of those lists in `descriptor.proto`.
    let (messages, enums, services, members) = (4, 5, 6, 2);
    let path: &[usize] = match item {
        Item::Service => &[services, 0],
        Item::Rpc(rpc) => &[services, 0, members, rpc],
        Item::Message(message) => &[messages, message],
        Item::Field(message, field) => &[messages, message, members, field],
        Item::Enum(list) => &[enums, list],
        Item::EnumValue(list, value) => &[enums, list, members, value],
    };
    let is_there = |it: &&Location| {
        it.path
            .iter()
            .map(|&it| it as usize)
            .eq(path.iter().copied())
    };
    let mut locations = file.source_code_info.iter().flat_map(|it| &it.location);
    let comment = locations.find(is_there).map(Location::leading_comments);
    Vec::from_iter(comment.unwrap_or_default().lines().map(str::trim)).join("\n")
}
