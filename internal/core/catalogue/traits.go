package catalogue

// Trait is a way in which a project behaves.
type Trait string

// The traits.
const (
	RefusesUnknownFields   Trait = "refuses-unknown-fields"
	DestructiveGeneration  Trait = "destructive-generation"
	DestructiveAnnotations Trait = "destructive-annotations"
	CopiesAnnotations      Trait = "copies-annotations"
	ComparesAnnotations    Trait = "compares-annotations"
	PlainManager           Trait = "plain-manager"
	AcceptsUnknownFields   Trait = "accepts-unknown-fields"
	KeepsAnnotations       Trait = "keeps-annotations"
	PlatformCRDs           Trait = "platform-crds"
	PlatformObjects        Trait = "platform-objects"
	PlainData              Trait = "plain-data"
	GenerationElsewhere    Trait = "names-generation-elsewhere"
	OwnReadiness           Trait = "says-ready-its-own-way"
	PausesByAnnotation     Trait = "pauses-by-annotation"
	AppliesObjects         Trait = "applies-objects"
	ReadsInputs            Trait = "reads-inputs"
	LeavesBehind           Trait = "leaves-behind"
)

// HarmedByAnnotations is in no entry. It gathers the facts of both traits that keep genstamp's annotations off a kind.
const HarmedByAnnotations Trait = "harmed-by-annotations"

// ProfileTraits are those whose facts have a profile.
var ProfileTraits = []Trait{PlainData, GenerationElsewhere, OwnReadiness}

// Meaning explains a trait in docs/reference/catalogue.md.
type Meaning struct {
	Trait   Trait
	Heading string
	Effect  string // what genstamp does about it
}

// Meanings lists every trait, in the order of that page.
var Meanings = []Meaning{
	{CopiesAnnotations, "Copies annotations into pod templates",
		"A new ID would restart pods, so these kinds are left as sent, even in an own group."},
	{DestructiveAnnotations, "Redoes work, or refuses the write, when an annotation changes",
		"These kinds are left as sent, even in an own group."},
	{RefusesUnknownFields, "Refuses or removes unknown fields",
		"The project's webhook would deny a write that holds the bump field, or take the field out, so these kinds get no generation bump."},
	{DestructiveGeneration, "Takes a new generation as a reason to end or redo work",
		"These kinds get no generation bump."},
	{ComparesAnnotations, "Compares annotations exactly, on objects that it does not own",
		"It would keep undoing the stamp, so the writes of these users are left alone."},
	{PlainManager, "Fails, or never rests, when an annotation is added to what it wrote",
		"An object is left as sent if one of these field managers owns part of its spec."},
	{AcceptsUnknownFields, "Accepts unknown fields",
		"These kinds get the generation bump although another webhook sees it, and these webhooks never cause it to be withheld."},
	{PlatformCRDs, "A cluster needs its CRDs before genstamp can run",
		"CRDs of these groups never reach genstamp. They are the chart's `platformDefaults.bypass`."},
	{PlatformObjects, "Its objects are written while a pod starts",
		"Objects of these groups never reach genstamp. They are the chart's `platformDefaults.skipGroups`."},
	{PlainData, "Has objects that nothing reports on",
		"Those that the expression picks are [plain data](readiness.md#plain-data), and never a fault."},
	{GenerationElsewhere, "Names its generation elsewhere",
		"The generation is read with this [profile](readiness.md#profiles)."},
	{OwnReadiness, "Says in its own way that it is ready",
		"Readiness is read with a [profile](readiness.md#profiles)."},
	{PausesByAnnotation, "Pauses by annotation",
		"An object of any kind with this annotation is `suspended`."},
	{AppliesObjects, "Lists what it applied",
		"These kinds are [appliers](appliers.md): `wait` and `status` follow them to the objects that they list."},
	{ReadsInputs, "Reads what its spec points at",
		"These kinds are current only once they have caught up with their [inputs](appliers.md#inputs)."},
	{LeavesBehind, "Keeps old revisions",
		"An owned object with this label does not count towards a release, nor does what it owns."},
	{KeepsAnnotations, "Keeps annotations out of pod templates",
		"With the project's default settings the stamp is harmless, so these kinds are stamped outside own groups too. " +
			"Each is named, since a later version or another project may add a kind to the group."},
}
