use super::{ALL, Directive};
use clbook_language::Parser;
use clbook_language::launch::{CHECK, GLOBAL, LOCAL};
use clbook_language::options::Options;
use clbook_report::{Code, Result, Source};

fn options(directive: &str, text: &str) -> Result<Options> {
    let source = Source::new("cell", text);
    let mut parser = Parser::new(&source, 0..text.len(), "", &())?;
    Options::parse(&mut parser, Directive::named(directive).unwrap().options)
}

#[test]
fn usage_follows_from_the_declaration() {
    for usage in [
        "%buffer TYPE NAME[N] = VALUES",
        "%launch KERNEL(ARGUMENTS) global=G [local=L] [check=on|off] [-D NAME=EXPRESSION]",
        "%expect LEFT == RIGHT [within TOLERANCE]",
        "%export FOLDER [as rust|c] [overwrite]",
        "%who",
    ] {
        let name = usage[1..].split(' ').next().unwrap();
        assert_eq!(Directive::named(name).unwrap().usage(), usage);
    }
}

#[test]
fn help_explains_every_option_and_choice() {
    for directive in ALL {
        let page = super::help::page(directive.name).unwrap();
        let words = directive.options.iter().flat_map(|it| it.choices().iter().chain([&it.word]));
        for word in words {
            assert!(word.1.ends_with('.') && page.contains(word.1), "{word:?}");
        }
    }
}

#[test]
fn help_lists_every_function() {
    let page = super::help::page("let").unwrap();
    for function in &clbook_language::expression::operations::FUNCTIONS {
        assert!(page.contains(&format!("`{}`", function.name())), "{}", function.form);
    }
}

#[test]
fn options_come_in_any_order() {
    let given = options("launch", "check = OFF, local=2x2 global=(8, 4)").unwrap();
    assert_eq!((given.size(&GLOBAL), given.size(&LOCAL)), (Some(vec![8, 4]), Some(vec![2, 2])));
    assert_eq!(given.choice(&CHECK), Some("off"));
    for (directive, text) in [("export", "overwrite as C"), ("reset", "-f"), ("reset", "")] {
        assert!(options(directive, text).is_ok(), "{text}");
    }
}

#[test]
fn a_wrong_option_is_named() {
    use Code::{DirectiveSyntax, UnknownName};
    for (directive, text, code, said) in [
        ("launch", "", DirectiveSyntax, "expected `global=`, the number of work-items"),
        ("launch", "global 4", DirectiveSyntax, "expected `=`"),
        ("launch", "global=4 global=8", DirectiveSyntax, "`global=` is given twice"),
        ("launch", "glboal=4", UnknownName, "did you mean `global`?"),
        ("launch", "global=4 check=maybe", UnknownName, "`on` and `off`"),
        ("trace", "global=4 check=on", UnknownName, "`local=`, `group=` and `-D`"),
        ("expect", "withn 1", UnknownName, "did you mean `within`?"),
        ("expect", "0.1", DirectiveSyntax, "expected `within` or the end of the line"),
        ("show", "as", DirectiveSyntax, "expected a kind of display"),
        ("who", "x=1", DirectiveSyntax, "expected the end of the line"),
    ] {
        let error = options(directive, text).unwrap_err();
        assert!(error.code == code && error.render().contains(said), "{}", error.render());
    }
}
