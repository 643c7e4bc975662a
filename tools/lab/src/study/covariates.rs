//! What is known of participants beside their voices, such as age, sex and site.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::is_code;
use super::source::Source;
use super::who::Who;
use crate::sheet::{Row, Sheet, Spellings, TextError, decimal, fold, key};
use crate::voice::significant;

/// A covariate with more values is an identifier.
const MOST_CATEGORIES: usize = 50;

/// One participant's value.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    /// The sum and the count over the participant's rows.
    Number(f64, f64),
    Category(String),
}

/// One column, by participant. Those whose cells are all empty are absent.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Covariate {
    pub name: String,
    pub values: BTreeMap<Who, Value>,
}

/// The columns that a study is asked to take into account.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Background {
    pub covariates: Vec<Covariate>,
    /// The column whose values are the folds.
    pub sites: Option<Covariate>,
}

impl Background {
    pub fn read(source: &Source, sheet: &Sheet, rows: &[Row], people: &[Who]) -> Result<Self, TextError> {
        let is_site = |name: &str| source.folds_by.as_deref().is_some_and(|site| key(site) == key(name));
        let read = |name: &String| Covariate::read(source, name, is_site(name), sheet, rows, people);
        let covariates = source.covariates.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self { covariates, sites: source.folds_by.as_ref().map(read).transpose()? })
    }

    /// Each column once.
    pub fn columns(&self) -> impl Iterator<Item = &Covariate> {
        self.covariates.iter().chain(self.sites.iter().filter(|sites| !self.covariates.contains(sites)))
    }
}

impl Covariate {
    fn read(
        source: &Source,
        name: &str,
        is_site: bool,
        sheet: &Sheet,
        rows: &[Row],
        people: &[Who],
    ) -> Result<Self, TextError> {
        let failed = |cause: String| TextError { path: sheet.path().into(), line: None, cause };
        let column = sheet.column(name)?.ok_or_else(|| failed(format!("there is no column {name:?}")))?;
        let has_numbers = rows.iter().any(|row| source.filled(row, column).and_then(decimal).is_some());
        let is_amount = has_numbers && !is_site && !is_code(name);
        if is_amount {
            source.refuse_codes(rows, column, name)?;
        }
        let (mut values, mut spellings) = (BTreeMap::new(), Spellings::default());
        for (row, who) in rows.iter().zip(people) {
            let Some(cell) = (if is_site { Some(row.text(column)?) } else { source.filled(row, column) }) else {
                continue;
            };
            let value = match (is_amount, values.remove(who)) {
                (true, Some(Value::Number(sum, count))) => Value::Number(sum + row.number(column)?, count + 1.0),
                (true, _) => Value::Number(row.number(column)?, 1.0),
                (false, Some(Value::Category(earlier))) if earlier != spellings.first(&fold(cell)) => {
                    return Err(row.error(format!("an earlier row gives {} the {name} {earlier:?}", who.participant)));
                }
                (false, _) => Value::Category(spellings.first(&fold(cell))),
            };
            values.insert(who.clone(), value);
        }
        let covariate = Self { name: key(name), values };
        match covariate.categories().len() {
            _ if covariate.values.is_empty() => Err(failed(format!("the column {name:?} is empty"))),
            count @ MOST_CATEGORIES.. => {
                Err(failed(format!("{name:?} has {count} different values; the limit is {MOST_CATEGORIES}")))
            }
            _ => Ok(covariate),
        }
    }

    pub fn category(&self, who: &Who) -> Option<&str> {
        if let Some(Value::Category(name)) = self.values.get(who) { Some(name) } else { None }
    }

    pub fn categories(&self) -> BTreeSet<&str> {
        self.values.keys().filter_map(|who| self.category(who)).collect()
    }

    /// For each of `people`: the number, or a 1 or 0 for each category. What is missing is NaN.
    pub fn encoded(&self, people: &[Who]) -> Vec<Vec<f64>> {
        let categories = self.categories();
        let of = |who| match self.values.get(who) {
            Some(Value::Number(sum, count)) => vec![sum / count],
            Some(Value::Category(own)) => categories.iter().map(|category| f64::from(category == own)).collect(),
            None => vec![f64::NAN; categories.len().max(1)],
        };
        people.iter().map(of).collect()
    }

    pub fn cell(&self, who: &Who) -> String {
        match self.values.get(who) {
            Some(Value::Number(sum, count)) => significant(Some(sum / count)),
            Some(Value::Category(name)) => heedful::journal::inert(name.clone()),
            None => String::new(),
        }
    }
}
