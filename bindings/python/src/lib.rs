//! `heedful._native`. Rows cross as JSON, and samples and tracks as NumPy arrays.

mod archive;
mod errors;
mod interrupt;
mod samples;
mod search;
mod stream;
mod tables;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("CLASSES", heedful::SoundClass::ALL.map(|class| class.to_string()))?;
    module.add("STEP_SECONDS", heedful::episode::STEP.as_secs_f64())?;
    module.add_class::<search::Search>()?;
    module.add_class::<stream::Stream>()?;
    module.add_class::<archive::Archive>()?;
    module.add_function(wrap_pyfunction!(tables::voice, module)?)?;
    module.add_class::<tables::Planned>()?;
    module.add_function(wrap_pyfunction!(tables::run_job, module)?)?;
    module.add_function(wrap_pyfunction!(tables::models, module)?)?;
    module.add_function(wrap_pyfunction!(tables::methods_of_file, module)?)?;
    module.add_function(wrap_pyfunction!(tables::methods_of_text, module)?)?;
    module.add_function(wrap_pyfunction!(tables::journal, module)?)
}
