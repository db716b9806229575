"""What a skops file may contain: nothing that opens a file, a connection or a process.

A name is allowed only for the kind of node that ordinarily holds it, so a class that may be
restored cannot also be called.
"""


def _names(package: str, names: str) -> frozenset[str]:
    return frozenset(f"{package}.{name}" for name in names.split())


_STEPS = """
    Pipeline FeatureUnion ColumnTransformer FunctionTransformer make_column_selector
    OneHotEncoder OrdinalEncoder TargetEncoder LabelEncoder LabelBinarizer
    SimpleImputer MissingIndicator KNNImputer IterativeImputer
    StandardScaler MinMaxScaler MaxAbsScaler RobustScaler Normalizer Binarizer
    KBinsDiscretizer PowerTransformer QuantileTransformer PolynomialFeatures SplineTransformer
    PCA TruncatedSVD
    VarianceThreshold SelectKBest SelectPercentile SelectFpr SelectFdr SelectFwe
    GenericUnivariateSelect SelectFromModel RFE RFECV SequentialFeatureSelector
"""
_CLASSIFIERS = """
    DecisionTreeClassifier ExtraTreeClassifier
    RandomForestClassifier ExtraTreesClassifier AdaBoostClassifier BaggingClassifier
    GradientBoostingClassifier HistGradientBoostingClassifier DummyClassifier
    LogisticRegression LogisticRegressionCV RidgeClassifier RidgeClassifierCV SGDClassifier
    Perceptron PassiveAggressiveClassifier LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis
    GaussianNB BernoulliNB CategoricalNB ComplementNB MultinomialNB
    LinearSVC SVC NuSVC MLPClassifier KNeighborsClassifier NearestCentroid
"""
_DETECTORS = """
    IsolationForest OneClassSVM SGDOneClassSVM LocalOutlierFactor EllipticEnvelope
"""
_REGRESSORS = """
    LinearRegression Ridge RidgeCV Lasso LassoCV Lars LarsCV LassoLars LassoLarsCV LassoLarsIC
    ElasticNet ElasticNetCV BayesianRidge ARDRegression HuberRegressor SGDRegressor
    PoissonRegressor GammaRegressor TweedieRegressor QuantileRegressor TheilSenRegressor
    LinearSVR SVR NuSVR KNeighborsRegressor MLPRegressor DummyRegressor
    DecisionTreeRegressor ExtraTreeRegressor RandomForestRegressor ExtraTreesRegressor
    AdaBoostRegressor BaggingRegressor GradientBoostingRegressor HistGradientBoostingRegressor
"""
_WRAPPERS = """
    GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV
    CalibratedClassifierCV FixedThresholdClassifier TunedThresholdClassifierCV FrozenEstimator
    StackingClassifier VotingClassifier OneVsRestClassifier OneVsOneClassifier
    StackingRegressor VotingRegressor TransformedTargetRegressor
"""
# The samplers act only in training.
_IMBALANCED = """
    Pipeline BalancedRandomForestClassifier BalancedBaggingClassifier EasyEnsembleClassifier
    RUSBoostClassifier RandomOverSampler SMOTE SMOTENC SMOTEN BorderlineSMOTE SVMSMOTE ADASYN
    RandomUnderSampler NearMiss TomekLinks EditedNearestNeighbours SMOTEENN SMOTETomek
"""
_INNER_PARTS = """
    NearestNeighbors
    TreePredictor _BinMapper Interval HalfBinomialLoss HalfMultinomialLoss ExponentialLoss
    HalfSquaredError AbsoluteError HuberLoss PinballLoss IdentityLink _RemainderColsList
    HalfPoissonLoss HalfGammaLoss HalfTweedieLoss HalfTweedieLossIdentity LogLink
    LogitLink HalfLogitLink MultinomialLogit AdamOptimizer SGDOptimizer
    _CalibratedClassifier _SigmoidCalibration _TemperatureScaling IsotonicRegression
    KDTree BallTree EuclideanDistance64 ManhattanDistance64 MinkowskiDistance64 ChebyshevDistance64
    KFold StratifiedKFold RepeatedKFold RepeatedStratifiedKFold GroupKFold StratifiedGroupKFold
    ShuffleSplit StratifiedShuffleSplit TimeSeriesSplit
    _Scorer _PassthroughScorer _MultimetricScorer _CurveScorer MetadataRequest MethodMetadataRequest
"""
_LOSSES = """
    CyHalfBinomialLoss CyHalfMultinomialLoss CyExponentialLoss
    CyHalfSquaredError CyAbsoluteError CyHuberLoss CyPinballLoss Log SquaredLoss Huber
    CyHalfPoissonLoss CyHalfGammaLoss CyHalfTweedieLoss CyHalfTweedieLossIdentity
    Hinge SquaredHinge ModifiedHuber EpsilonInsensitive SquaredEpsilonInsensitive
"""
_SCORES = """
    accuracy_score balanced_accuracy_score f1_score fbeta_score precision_score recall_score
    roc_auc_score average_precision_score log_loss brier_score_loss matthews_corrcoef
    cohen_kappa_score jaccard_score r2_score mean_squared_error root_mean_squared_error
    mean_absolute_error f_classif chi2 mutual_info_classif f_regression r_regression
    mutual_info_regression check_array
"""
_ARITHMETIC = """
    log log1p log2 log10 exp expm1 sqrt cbrt square absolute negative reciprocal sign
    floor ceil rint round sin cos tanh arcsinh isnan clip nan_to_num mean median
"""
_SCALARS = _names(
    "numpy",
    "bool bool_ str_ object_ float16 float32 float64 int8 int16 int32 int64 longlong "
    "uint8 uint16 uint32 uint64 ulonglong number datetime64",
)

BY_NODE: dict[str, frozenset[str]] = {
    "ObjectNode": _names("sklearn", _STEPS + _CLASSIFIERS + _DETECTORS + _REGRESSORS)
    | _names("sklearn", _WRAPPERS + _INNER_PARTS)
    | _names("imblearn", _IMBALANCED)
    | _names("interpret", "ExplainableBoostingClassifier ExplainableBoostingRegressor")
    | _names("scipy", "BSpline _BSpline")
    | _names(
        "xgboost", "XGBClassifier XGBRFClassifier XGBRegressor XGBRFRegressor Booster EarlyStopping"
    )
    | _names("lightgbm", "LGBMClassifier LGBMRegressor Booster")
    | _names("catboost", "CatBoostClassifier CatBoostRegressor"),
    "TreeNode": _names("sklearn", "Tree"),
    "LossNode": _names("sklearn", _LOSSES),
    "ConstructorFromReduceNode": _names("sklearn", _LOSSES),
    "FunctionNode": _names("numpy", _ARITHMETIC)
    | _names("scipy", "expit logit asarray")
    | _names("sklearn", _SCORES),
    "PartialNode": _names("functools", "partial"),
    "TypeNode": _SCALARS
    | _names("builtins", "bool int float str object list dict")
    | _names("collections", "OrderedDict"),
    "NdArrayNode": _SCALARS | _names("numpy", "ndarray"),
    "MaskedArrayNode": _names("numpy", "MaskedArray"),
    "DTypeNode": _names("numpy", "dtype"),
    "RandomStateNode": _names("numpy", "RandomState"),
    "RandomGeneratorNode": _names("numpy", "Generator"),
    "SparseMatrixNode": _names("scipy", "csr_matrix csr_array csc_matrix csc_array"),
    "DictNode": frozenset({"builtins.dict", "collections.OrderedDict", "sklearn.Bunch"}),
    "DefaultDictNode": _names("collections", "defaultdict"),
    "ListNode": _names("builtins", "list"),
    "TupleNode": frozenset({"builtins.tuple", "sklearn._ImputerTriplet"}),
    "SetNode": _names("builtins", "set"),
    "SliceNode": _names("builtins", "slice"),
    "BytesNode": _names("builtins", "bytes"),
    "BytearrayNode": _names("builtins", "bytearray"),
}
