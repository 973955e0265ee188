"""Draw the example form that ships in the package, filled in with the bundled test digits."""

from kb.datasets.sources import crops_by_label, read_source
from kb.runtime.folders import EXAMPLE
from kb.synthetic.blanks import meter_log
from kb.synthetic.form_folders import write_form_folder

if __name__ == "__main__":
    write_form_folder(EXAMPLE, meter_log(), crops_by_label(read_source("bundled-test")), range(4))
