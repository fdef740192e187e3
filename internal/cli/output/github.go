package output

import "strings"

var annotationText = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")

// Annotation returns the line that GitHub Actions shows as one. Each line of the message must be safe to print.
func Annotation(severity, properties, message string) string {
	return "::" + severity + " " + properties + "::" + annotationText.Replace(message) + "\n"
}
