package lint

import (
	"regexp"
	"slices"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
)

// deed is what the ID of an action says that it does.
type deed uint8

const (
	unsaid deed = iota
	// asks reads or computes, and may be repeated freely.
	asks
	// tells is quick, and often meant to be repeated, as a log or a setting is.
	tells
	// signals is quick, and should not be repeated.
	signals
	waits
	moves
	// retreats is a motion that gets the robot out of trouble.
	retreats
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// The first three count only as an ID's first word, so that GetDockPose is no motion.
var (
	askingWords = setOf("is has can are check get read compute calculate calc compare evaluate lookup select choose " +
		"create convert parse load update sub subscribe")
	tellingWords   = setOf("log print debug set publish pub write store save init cancel stop clear")
	signalingWords = setOf("say speak beep honk play announce notify toggle increment unlock lock open close " +
		"send call trigger reset start")
	waitingWords = setOf("wait sleep")
	retreatWords = setOf("backup back backward backwards reverse retreat escape spin")
	motionWords  = setOf("move drive walk go goto navigate nav approach follow dock undock rotate turn fly takeoff " +
		"land swim dive patrol explore wander cross enter pass forward pick place grasp deliver")

	// A guard is true for a good word, or false for a bad one.
	goodWords = setOf("open clear free safe safety ok okay healthy enabled allowed permitted localized localised " +
		"released enough sufficient door guard")
	badWords = setOf("obstacle obstacles collision blocked bumper cliff emergency estop low critical closed " +
		"unsafe fault")
	// These decide where there are words of both kinds, as in IsEstopReleased.
	clearingWords = setOf("clear free ok okay released")

	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// capitals finds the end of an abbreviation, as in PTPMove.
	capitals = regexp.MustCompile(`([A-Z]{2})([A-Z][a-z])`)
)

func wordsOf(name string) []string {
	const longest = 200
	name = strings.ReplaceAll(name[:min(len(name), longest)], "EStop", "Estop")
	words := word.FindAllString(capitals.ReplaceAllString(name, "$1 $2"), -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func anyIn(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

func deedOf(id string) deed {
	switch words := wordsOf(id); {
	case len(words) == 0:
		return unsaid
	case askingWords[words[0]]:
		return asks
	case tellingWords[words[0]]:
		return tells
	case signalingWords[words[0]]:
		return signals
	case waitingWords[words[0]]:
		return waits
	case anyIn(words, retreatWords):
		return retreats
	case anyIn(words, motionWords):
		return moves
	}
	return unsaid
}

// permission gives the result by which a condition seems to say that the robot may move, or Idle.
func permission(condition *node) bt.Status {
	words := wordsOf(condition.ID)
	if !anyIn(words, goodWords) && !anyIn(words, badWords) {
		words = wordsOf(condition.Name)
	}
	result := bt.Success
	switch {
	case anyIn(words, badWords) && !anyIn(words, clearingWords):
		result = bt.Failure
	case !anyIn(words, goodWords):
		return bt.Idle
	}
	if slices.Contains(words, "no") || slices.Contains(words, "not") {
		return opposite(result)
	}
	return result
}
