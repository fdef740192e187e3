# The test's controllers read from each object how they should fare with it.
image: sound
job: completes
database: sound
route: sound
cache: sound
databaseImage: sound
queueImage: sound
workerImage: sound
scaleTarget: web
