# What the README's install sets. A test's own values replace these.
ownGroups: [example.com]
