// Everything in this scene is part of its starting state, so the script has nothing to do.
module.exports.onStart = async () => {};
module.exports.onUpdate = async () => {};
