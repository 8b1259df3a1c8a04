from .checks.result import TableCheck as TableCheck
from .columns import (
    AntReduct as AntReduct,
    QuickReduct as QuickReduct,
    ReductSim as ReductSim,
    TypicalTestors as TypicalTestors,
    typical_testors as typical_testors,
)
from .evaluation import Estimate as Estimate, Verdict as Verdict
from .io import read_table as read_table
from .joint import (
    AKHGA as AKHGA,
    DS as DS,
    INGA as INGA,
    KJGA as KJGA,
    RMHC as RMHC,
    ROFS as ROFS,
    SOFSA as SOFSA,
    TCCS as TCCS,
    SelectedClassifier as SelectedClassifier,
    SelectedRegressor as SelectedRegressor,
)
from .labels import Audit as Audit, Progress as Progress, Queue as Queue, Reason as Reason, audit as audit
from .models import PrototypeModel as PrototypeModel, load_model as load_model, save_model as save_model
from .neighbors import KNNClassifier as KNNClassifier
from .report import write_report as write_report
from .rows import (
    CNN as CNN,
    CSE as CSE,
    ENN as ENN,
    FCNN as FCNN,
    MCS as MCS,
    AdaptiveAllKNN as AdaptiveAllKNN,
    AllKNN as AllKNN,
    RNGEdit as RNGEdit,
)
from .rules import (
    C45 as C45,
    EXPLORE as EXPLORE,
    IRBASIR as IRBASIR,
    IRBASIRRED as IRBASIRRED,
    LEM2 as LEM2,
    MODLEM as MODLEM,
    Rule as Rule,
    RuleList as RuleList,
    RuleListRegressor as RuleListRegressor,
    RuleModel as RuleModel,
    RuleSet as RuleSet,
)
from .runtime.errors import InputError as InputError
from .runtime.findings import Finding as Finding
from .sift import ColumnSift as ColumnSift, Sift as Sift
from .study import Study as Study
from .studying import run_study as run_study
from .synthetic import Loans as Loans, make_loans as make_loans
from .workflows import SelectResult as SelectResult, check_table as check_table, select as select

__version__: str
