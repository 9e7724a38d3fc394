//! Finds `#[sea_orm(..)]` keys that SeaORM accepts and then ignores. They leave no trace at run time, so this reads
//! the entities' source.

use syn::visit::Visit;
use syn::{Attribute, ItemEnum, ItemStruct};

use super::project::{self, Project};
use crate::Result;

const MODEL: &str = "comment model model_ex active_model active_model_ex column entity primary_key relation \
    rename_all schema_name table_iden table_name";
const FIELD: &str = "auto_increment column_name column_type comment default_expr default_value enum_name extra \
    ignore indexed nullable primary_key renamed_from save_as select_as unique unique_key";
const RELATION: &str = "belongs_to condition_type fk_name from has_many has_one on_condition on_delete on_update \
    skip_fk to via_rel";

/// One line for each ignored key under `entity/src`.
pub(super) fn ignored(project: &Project<'_>) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for path in project::rust_files(&project.root.join("entity/src"))? {
        // A file that does not parse is in no module of the binary that is running.
        if let Ok(file) = syn::parse_file(&project::read(&path)?) {
            Search { path: &project.shown(&path), faults: &mut faults }.visit_file(&file);
        }
    }
    faults.sort();
    Ok(faults)
}

struct Search<'a> {
    path: &'a str,
    faults: &'a mut Vec<String>,
}

impl Visit<'_> for Search<'_> {
    fn visit_item_struct(&mut self, item: &ItemStruct) {
        // The dense form has keys of its own, which its macro checks.
        let dense = item
            .attrs
            .iter()
            .any(|attribute| attribute.path().segments.len() == 2 && ends_in(attribute.path(), "model"));
        if derives(&item.attrs, "DeriveEntityModel") && !dense {
            self.check(&item.attrs, &item.ident, MODEL);
            for field in &item.fields {
                self.check(&field.attrs, field.ident.as_ref().unwrap_or(&item.ident), FIELD);
            }
        }
    }

    fn visit_item_enum(&mut self, item: &ItemEnum) {
        if derives(&item.attrs, "DeriveRelation") {
            for variant in &item.variants {
                self.check(&variant.attrs, &variant.ident, RELATION);
            }
        }
    }
}

impl Search<'_> {
    fn check(&mut self, attributes: &[Attribute], owner: &syn::Ident, known: &str) {
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("sea_orm")) {
            let keys = attribute.parse_args_with(List::<syn::Meta>::parse_terminated).unwrap_or_default();
            for key in keys.iter().filter_map(|meta| meta.path().get_ident()) {
                if !known.split(' ').any(|known| key == known) {
                    self.faults.push(format!(
                        "{}: SeaORM ignores `{key}` on `{owner}`: mend its spelling, or declare it in `Table::rules`",
                        self.path
                    ));
                }
            }
        }
    }
}

type List<T> = syn::punctuated::Punctuated<T, syn::Token![,]>;

fn derives(attributes: &[Attribute], name: &str) -> bool {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let mut paths =
        lists.flat_map(|list| list.parse_args_with(List::<syn::Path>::parse_terminated).unwrap_or_default());
    paths.any(|path| ends_in(&path, name))
}

fn ends_in(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|segment| segment.ident == name)
}
