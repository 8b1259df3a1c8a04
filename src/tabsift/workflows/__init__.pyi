from .checking import check_table as check_table, run_checks as run_checks
from .explaining import learn_rules as learn_rules
from .selecting import SelectResult as SelectResult, select as select, select_table as select_table
