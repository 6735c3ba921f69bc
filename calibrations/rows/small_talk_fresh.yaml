# Written and labelled by a model. The model of small talk is not fitted on them.
# One on each line.
small_talk: |
  Oof, a locked account right before payday is no fun at all.
  Well, that's a rotten way to start a holiday.
  Yikes, I'd be rattled too.
  What a headache this must have been for you.
  I can only imagine how long that night felt.
  Nobody likes staring at a spinning wheel.
  You have every right to be cross about this.
  My heart goes out to you and your family.
  Poor little pup!
  Argh, printers, am I right?
  That sounds like a proper nightmare.
  I'm gutted this spoiled your evening.
  Please forgive the runaround.
  We regret any distress this matter may have occasioned.
  Apologies, I misread your first message.
  My mistake, and thanks for catching it.
  Ooh, a sourdough question, my favourite!
  What a lovely thing to be planning!
  Huge congrats on the new job!
  You're asking exactly the right thing.
  Sharp eyes!
  Love the ambition here.
  It's smart of you to check before signing.
  Don't feel silly for asking.
  Hey hey, welcome in!
  Top of the morning to you!
  Lovely to have you back with us.
  Thank you for bringing this matter to our attention.
  Cheers for the screenshots, really handy.
  Thanks a bunch for hanging in there.
  Right, let's roll up our sleeves.
  Let's crack this one together.
  Okay, time to play detective.
  Let me peek under the hood.
  Hang tight while I pull that up.
  Give me two ticks.
  Deep breath, we'll take it one step at a time.
  Buckle up!
  Now for the fun part.
  On to your other question.
  First things first.
  Here's the skinny:
  Here's how it all shakes out:
  The gist, in plain English:
  Allow me to set out the position below.
  I'll keep this short and sweet.
  A few pointers to get you rolling:
  So, where does that leave us?
  And that's the whole story!
  That about covers it.
  Phew, that was a lot to take in.
  I know that's probably not the answer you were hoping for.
  Hopefully that takes some of the mystery out of it.
  I hope I haven't buried you in jargon.
  Fire away if anything's still fuzzy.
  Just holler if the gremlins come back.
  Poke me if you hit another wall.
  You know where to find me!
  My door is always open.
  Send over the error text and I'll take another look.
  I'm all ears if you want to talk it over.
  Should you require further clarification, kindly write to us.
  We remain at your disposal.
  I'd love to hear how the cake turns out.
  Do report back!
  Keen to know what you end up picking.
  Go knock 'em dead at the interview!
  Break a leg on Saturday!
  May your builds be ever green.
  Have a blast in the mountains!
  Sending good vibes your way.
  Give the kitty a scratch behind the ears from me.
  Feel better soon, and go easy on yourself.
  Onwards and upwards!
  Catch you later!
  Ta-ra for now.
  Rooting for you!
  You're doing brilliantly, keep at it.
  lol yeah that one's a pain
  np, anytime :)
claims: |
  Don't sweat it, the return label is on us!
  No need to fret, your photos are all backed up.
  Relax, nobody else can see your messages.
  Breathe easy, it won't affect your credit score.
  Happy days, your visa has come through!
  Woohoo, you qualify!
  Great news, the part is back in stock!
  Lucky you, breakfast is included.
  You're good to go for tomorrow's flight.
  You're fully covered, so enjoy the slopes!
  Consider it cancelled!
  All sorted on my end!
  I've gone ahead and waived that for you.
  I just bumped you to the front of the queue.
  I popped a little something extra in the box.
  Leave it with me and I'll get your money back.
  We'll make it right with a brand new one.
  We'll have someone out to you first thing.
  Sit tight, a technician is on the way.
  Hang in there, the fix ships tonight.
  Keep an eye on your inbox for a little treat!
  Someone from billing will give you a ring.
  I'll personally make sure you aren't charged again.
  It won't happen again, I promise.
  Your next coffee's on the house!
  Enjoy the extra legroom, on us!
  Have fun with your new premium perks!
  Congrats on getting approved for the mortgage!
  Welcome to the gold tier!
  So sorry our driver left it at the wrong house.
  Apologies, our servers were down all morning.
  Ugh, that's a known bug in the latest release.
  Oof, sounds like your battery is dead.
  Yikes, that's definitely a scam.
  Ah, that's just the fan doing its thing, totally normal.
  No worries, it's perfectly fine to take with alcohol.
  Go ahead and have that glass of wine!
  Your pup can munch on those all day.
  Little ones can use it without any worry.
  It's gentle enough for newborns.
  Feel free to toss it in the dishwasher.
  Feel free to bring your dog along!
  Come on by, no booking needed!
  Pop in whenever, we never close.
  Give us a shout any time, day or night.
  Ping us on WhatsApp if it happens again.
  Cancel whenever you like, no strings attached.
  If you don't love it, just send it back.
  If it acts up again, we'll swap it.
  Holler if it breaks and I'll send another.
  Just give it a quick restart and you're golden.
  Let's start by wiping the drive.
  Let's double your dose and see how it goes.
  Go on, skip the backup.
  A dab of vinegar will do the trick.
  Here's the kicker: it's not refundable.
  Here's the best bit, there's no contract.
  Here's your confirmation that the room is booked.
  Fun fact, octopuses are mammals!
  Spoiler alert, the butler did it.
  Between you and me, prices are going up soon.
  Honestly, it's the best blender on the market.
  You're going to love how quiet it is.
  Our customers rave about it!
  This jacket is a beast in the rain.
  The views are to die for.
  It's a steal.
  Setup is a breeze.
  It runs like a dream on older phones.
  That one's sold out, sadly.
  No fees, ever!
  Zero side effects.
  Totally vegan!
  Your landlord can't touch you.
  You don't owe a penny.
  The tax office won't mind a bit.
  We are pleased to confirm that your claim has been upheld.
  Kindly be assured that the sum will be returned to you.
  yep ur order shipped lol
  nah you won't lose anything
