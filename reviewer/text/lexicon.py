"""The words that the rules know. English is covered best; Korean and Japanese by endings and markers."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(";")]


ARTICLES = words("a an the")
COPULAS = words("is are was were am be been being")
AUXILIARIES = COPULAS | words("has have had do does did must should shall will would can could may might")
PREPOSITIONS = words(
    """of in on at to for from by with as into onto over under about via per through between within across
    against during until up out off down than above below around toward towards inside behind"""
)
PRONOUNS = words(
    """i me my myself we us our you your he him his she her it its itself they them their this that these those
    there here what which who whom whose something anything everything"""
)
JOINTS = words("but because so while whereas although though since which however then")
CONDITIONS = words("if when unless except whenever without only")
FILLERS = words(
    """now currently still also just really actually very quite truly definitely honestly simply always again
    lately recently nowadays please note much more most bit lot kind sort way pretty even all any some each
    every such too ever yet already both either own well absolutely totally especially particularly generally
    usually typically anymore longer how why where like and or oh yeah yes ok okay"""
)
STOP_WORDS = ARTICLES | AUXILIARIES | PREPOSITIONS | PRONOUNS | JOINTS | CONDITIONS | FILLERS

NEGATIONS = words("not no never cannot none nobody nothing neither nor avoid avoids stopped")
KOREAN_NEGATION = ("않", "없", "아니", "아닙", "금지", "말것", "마세요", "못하", "못한")
CHINESE_NEGATION, CHINESE_COPULAS = "不没沒无無未勿别別禁", "是为為"
# Particles, and the words for "must", "please" and "all", which the English rules skip as well.
CHINESE_STOP_WORDS = words("的 了 都 要 请 請 把 一定 必须 必須 务必 務必 应该 應該 需要 所有 进行 進行")
# Added to a word, each of these limits or places it, and so changes the fact.
CHINESE_LIMITS = words("半 只 仅 僅 非 前 后 後 上 下 大 小 新 旧 舊 主 副")
CHINESE_NUMERALS = "零一二两兩三四五六七八九十百千万萬"
JAPANESE_NEGATION = ("ない", "ません", "禁止")

# Each word on the right is read as the first word, negated.
OPPOSITES = groups(
    """enabled disabled disable disables; allowed forbidden prohibited disallowed banned denied;
    required optional; automatic manual manually; include exclude excludes excluded; safe unsafe;
    supported unsupported; synchronous asynchronous async asynchronously; public private;
    encrypted unencrypted; available unavailable; mutable immutable; accept reject rejects rejected;
    true false; valid invalid; signed unsigned; sensitive insensitive; active inactive"""
)
SYNONYMS = groups(
    """required require requires need needs needed mandatory; allowed permitted permit permits;
    automatic automatically automated;
    database db databases; production prod; repository repo repositories repos; config configuration;
    directory folder folders directories dir; delete remove removed removes deleted erase; start begin begins;
    keep kept retain retained retains retention; maximum max limit limited limits cap capped caps;
    minimum min; postgres postgresql; kubernetes k8s; documentation docs; environment env; run ran running;
    write wrote written; build built; send sent; hold held; day daily; week weekly; month monthly;
    quarter quarterly; year yearly annually; night nightly; hour hourly;
    synchronous sync synchronously; fail failure failures;
    deploy deployment deployments; approve approval approvals; rotate rotation; expire expiry expiration;
    skip skips skipped bypass bypasses bypassed; show shows shown display displays displayed; abort halt halts;
    large larger bigger; quick quickly fast; immediately instantly; verify verified verifies check checks checked"""
)

# Members of one class exclude each other as values, and tell two subjects apart as qualifiers.
VALUE_CLASSES = groups(
    """monday tuesday wednesday thursday friday saturday sunday 월요일 화요일 수요일 목요일 금요일 토요일 일요일
    月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日;
    january february march april june july august september october november december;
    hourly daily nightly weekly fortnightly monthly quarterly yearly annually;
    before after; tabs spaces; ascending descending; uppercase lowercase; oldest newest; dark light;
    red green blue yellow black white orange purple grey; debug info warn; squash rebase;
    increase decrease; horizontal vertical; earliest latest; lowest highest; left right; blocking nonblocking"""
)
# These exclude each other only where all else in two claims is the same.
ALTERNATIVES = groups(
    """short concise brief long verbose detailed; fast slow; small large; high low; formal informal casual;
    npm yarn pnpm bun; pip poetry uv conda pipenv; postgres mysql mariadb sqlite mongodb; jest vitest mocha;
    pytest unittest; vim neovim emacs vscode; bash zsh fish; maven gradle; webpack vite rollup; nginx apache caddy;
    react vue angular svelte; json yaml toml xml; jenkins buildkite circleci; aws gcp azure"""
)
# Said of one thing, a word before the slash excludes a word after it.
ANTONYMS = groups(
    """keep preserve persist survive / delete drop strip discard purge wipe clear lose lost overwrite close evict;
    continue proceed resume succeed / abort stop halt fail exit crash terminate;
    respect honour honor obey follow enforce verify validate apply / ignore skip bypass disregard;
    allowed allow accept grant / block refuse deny forbid; shared share / dedicated separate isolated;
    show display visible expose / hide hidden mask redact; stay remain / leave;
    parallel concurrently concurrent / serially sequentially sequential serial;
    eager eagerly / lazy lazily; stateful / stateless; permanent persistent durable / temporary ephemeral transient;
    inclusive / exclusive; strict / lenient; explicit explicitly / implicit implicitly; absolute / relative;
    static statically / dynamic dynamically; stable reliable / flaky unstable unreliable broken;
    locally / remotely; online / offline; committed tracked / ignored untracked gitignored; same / different;
    fixed constant / exponential random; writable / readonly; append / overwrite replace"""
)
OMISSIONS = words("skip ignore omit")
SUBJECT_CLASSES = groups(
    """production staging development dev sandbox preview canary local ci qa 운영 스테이징 개발 本番 ステージング;
    linux macos windows android ios; frontend backend; client server; read write; upload download;
    inbound outbound; request response; primary replica secondary; internal external; minimum maximum;
    unit integration e2e; free paid premium enterprise; weekday weekend; input output; soft hard;
    morning afternoon evening; connect idle; access refresh; first second third"""
)

VERBS = words(
    """use run listen live go work play speak own lead manage maintain store keep hold point default return
    require need take cost expire start end begin finish happen occur ship deploy serve host send write read
    log retry wait allow accept reject support include contain depend call import prefer like love belong report
    review approve handle build target pin cap limit rotate last stay remain equal mean come get set put sit
    meet open close reside connect talk fire trigger produce emit expose publish load fetch pull push scale
    time follow check skip drop make give show print exit fail pass move switch change know"""
)
MANY_VALUED = words(
    """like love enjoy support include contain have has had depend import call know see visit can may could
    mention cover offer provide export expose add fix touch affect accept allow also example"""
)
# With its preposition, each takes one value: what is sorted by date is not sorted by name.
ONE_VALUED = words(
    """stored located hosted written sorted ordered encoded hashed rendered formatted compressed owned led
    maintained keyed partitioned sharded scheduled measured lives live resides defaults default"""
)
# One holder at a time, as a verb and after "is the".
ROLE_VERBS = words("owns leads maintains manages heads")
ROLE_NOUNS = words("owner lead manager maintainer head approver default primary preferred")
PERIODS = words("hour day night week month quarter year")
SETTING_VERBS = words("use prefer set keep store put pin send deploy write log target indent name format")
PROPERTY_NOUNS = words(
    """default preferred favourite favorite primary current branch level format language editor mode owner name
    type status role title policy strategy algorithm theme shell driver engine region timezone license method
    lead manager"""
)
EVENT_VERBS = words(
    """spent bought paid took saw ran got found went made had met hit sold won lost picked
    ordered failed passed crashed finished walked measured observed reported showed lasted returned logged
    processed fixed added shipped merged caught"""
)
CHANGE_VERBS = words(
    """moved changed switched migrated renamed raised lowered increased decreased reduced bumped upgraded
    downgraded cut extended shortened went dropped updated replaced up down doubled halved relocated"""
)
# A heading with a year and only these words says when its section was written, and not what it is about.
DATING_WORDS = words(
    """added update updated updates new note notes entry session log learned saved on as of from am pm utc st nd rd th
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
    更新 新增 追加"""
)
LOCATORS = words("line lines step steps round section chapter figure item scenario scenarios phase")
REMOVAL_WORDS = words("removed deprecated retired dropped decommissioned discontinued obsolete gone abandoned")

# They frame a statement, and say nothing of what it is about.
FRAMING_WORDS = words(
    """want wants try trying aim aiming goal goals target plan planning hope think feel know going new
    set setting start keep get getting make help add thing things remember
    use using used uses need needs run runs go goes take takes put let able sure good great better big"""
)
LIKING = words(
    """like likes liked love loves loved loving enjoy enjoys enjoyed enjoying prefer prefers preferred adore
    adores appreciate appreciates fan fond keen into drawn favorite favourite favors favours lean leaning liking"""
)
DISLIKING = words("dislike dislikes disliked disliking hate hates hated detest loathe avoid avoids tired bored")
NUMBER_WORDS = {
    word: value
    for values, names in (
        (range(21), "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
         "fifteen sixteen seventeen eighteen nineteen twenty"),
        (range(30, 100, 10), "thirty forty fifty sixty seventy eighty ninety"),
    )
    for value, word in zip(values, names.split(), strict=True)
} | {"twice": 2, "single": 1}  # fmt: skip

UNITS = {
    name: (dimension, factor)
    for dimension, factor, names in (
        ("time", 0.001, "ms millisecond milliseconds"),
        ("time", 1, "s sec secs second seconds 초 秒"),
        ("time", 60, "min mins minute minutes 분 分"),
        ("time", 3600, "h hr hrs hour hours 시간 時間"),
        ("time", 86400, "d day days 일 日 日間"),
        ("time", 604800, "week weeks 주 週間"),
        ("time", 2628000, "month months 개월 ヶ月"),
        ("time", 31536000, "year years 년"),
        ("size", 1, "byte bytes"),
        ("size", 2**10, "kb kib kilobytes"),
        ("size", 2**20, "mb mib mi megabyte megabytes"),
        ("size", 2**30, "gb gib gi gigabyte gigabytes"),
        ("size", 2**40, "tb tib terabyte terabytes"),
        ("percent", 1, "% percent"),
        ("$", 1, "$ dollar dollars usd"),
        ("€", 1, "€ euro euros eur"),
        ("£", 1, "£ gbp"),
    )
    for name in names.split()
}
KOREAN_ENDINGS = """에서는 으로는 입니다 합니다 됩니다 에서 으로 에는 부터 까지 마다 한다 된다 이다
    하지 해야 하고 했다 은 는 이 가 을 를 에 의 로 과 와 도 만""".split()  # the longest first
TOPIC_MARKERS = ("은", "는", "이", "가", "は", "が")
