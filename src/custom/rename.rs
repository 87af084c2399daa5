//! WGSL has one namespace, so a custom shader's own names get a suffix before it joins the others.

/// Appends `suffix` to every name that `source` declares at its top level, wherever that name is used.
pub(super) fn with_suffix(source: &str, suffix: &str) -> String {
    let tokens = tokens(source);
    let mut depth = 0;
    let mut declared = Vec::new();
    for &[token, next] in tokens.array_windows() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        declared.extend((depth == 0 && ["fn", "struct", "const", "alias"].contains(&token)).then_some(next));
    }

    let mut renamed = String::new();
    let (mut copied, mut in_struct) = (0, false);
    for (index, &token) in tokens.iter().enumerate() {
        in_struct = token == "struct" || in_struct && token != "}";
        let is_member = in_struct && tokens.get(index + 1) == Some(&":");
        let follows_a_mark = index > 0 && [".", "@"].contains(&tokens[index - 1]);
        if declared.contains(&token) && !is_member && !follows_a_mark {
            let end = token.as_ptr().addr() - source.as_ptr().addr() + token.len();
            renamed.extend([&source[copied..end], suffix]);
            copied = end;
        }
    }
    renamed + &source[copied..]
}

/// Words and single marks, without spaces and comments.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_in_word = |c: char| c == '_' || c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
    let (mut tokens, mut comment_depth) = (Vec::new(), 0);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("/*") {
            comment_depth += 1;
            2
        } else if comment_depth > 0 && rest.starts_with("*/") {
            comment_depth -= 1;
            2
        } else if comment_depth > 0 || first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else {
            let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    tokens
}
