# Written and labelled by a model, for this project. One on each line.
small_talk: | # No source could support or contradict these.
  Ugh, that's the last thing you need on a Monday!
  Oh no, that's such a bummer.
  Oh dear, what a mess.
  Ouch, that stings.
  Ugh, how irritating!
  Aw, that's rough.
  Gosh, what an ordeal.
  Blimey, what a week you've had.
  Eek, that must have given you a fright.
  Oh man, that really stinks.
  Well, that's not ideal.
  That's no way to spend a weekend.
  That's a horrible feeling, I know.
  That would drive me up the wall too.
  I'd be fuming in your shoes.
  I would be just as worried.
  I feel your pain.
  I hear you loud and clear.
  I totally get where you're coming from.
  I get it, paperwork is the worst.
  I can see why that threw you.
  I can tell this has been weighing on you.
  I know how much this trip means to you.
  I know waiting is the hardest part.
  I realise this has taken up a lot of your time.
  No wonder you're fed up.
  It's completely natural to feel nervous.
  It's okay to feel overwhelmed.
  Your frustration is entirely justified.
  Your feelings are completely valid.
  Anyone would be upset by that.
  You shouldn't have had to chase us.
  You deserve better than that.
  You've been more than patient.
  You must be exhausted.
  You poor thing!
  Bless him, the poor lad.
  Sounds like you've had quite a day.
  Sounds like a real hassle.
  It sounds like you have a lot on your plate.
  What a pain in the neck!
  What rotten luck.
  What awful timing!
  Talk about bad timing.
  There's nothing worse than a cold shower in winter.
  Nothing ruins a morning like a dead laptop.
  No one wants to deal with that after a long shift.
  Nobody enjoys a surprise bill.
  A missing parcel is never fun.
  Losing your wallet is such a stressful experience.
  Moving house is stressful enough without this.
  Being stuck at an airport is miserable.
  Tax season, everyone's favourite time of year!
  Computers, eh?
  Ah, the joys of home ownership.
  Ah, technology.
  Mondays, honestly.
  We've all been there.
  Been there, and it's maddening.
  It happens to the best of us.
  Don't beat yourself up about it.
  Don't be too hard on yourself.
  No judgement here!
  There's no such thing as a dumb question.
  No need to apologise!
  No shame in asking.
  I'm so sorry for your loss.
  My thoughts are with you at this difficult time.
  Please accept our deepest sympathies.
  That's heartbreaking to read.
  I hate that this happened to you.
  I'm sad to see you go.
  I'm sorry it came to this.
  I feel terrible about the mix-up.
  I wish I had better news.
  I hate to be the bearer of bad news.
  I realise that isn't what you wanted to hear.
  I know it's a bit of a letdown.
  Not the news you were after, I know.
  Sorry to be a buzzkill.
  Sorry for the wall of text.
  Sorry for all the back and forth.
  Pardon the slow reply.
  Excuse my rambling.
  Forgive me for the muddle.
  Oops, my bad!
  Whoops, let me try that again.
  You're right, and I stand corrected.
  I should have been clearer.
  I misunderstood what you were asking.
  I didn't explain that very well.
  We sincerely regret the inconvenience you have experienced.
  We apologise unreservedly for any upset.
  We take your concerns very seriously.
  We value your continued custom.
  Your feedback means the world to us.
  Your understanding in this matter is greatly appreciated.
  We acknowledge your correspondence with thanks.
  I trust this message finds you well.
  I trust the foregoing is of assistance.
  Thank you for taking the trouble to write.
  Much obliged for the details.
  Thanks for flagging it.
  Thanks heaps for the photos.
  Thanks for sticking with me.
  Ta for the extra info.
  Cheers for bearing with us.
  Kudos for spotting that.
  That log is super useful, thank you.
  That gives me plenty to go on.
  You just made my day!
  Aw, you're too kind.
  That's music to my ears.
  That's a relief to hear!
  Yay, so chuffed for you!
  How exciting!
  What a sweet idea for a gift!
  What a fantastic project to take on.
  That sounds like an amazing adventure.
  A wedding, how wonderful!
  Ooh, I love this kind of puzzle.
  Ooh, fun one!
  Ah, a classic question.
  Ah, a fellow gardener!
  Now you're speaking my language.
  I was hoping someone would ask that.
  I could talk about coffee all day.
  This is one of my favourite subjects.
  Good catch!
  Well spotted.
  Nice work tracking that down.
  Good thinking.
  Clever thought!
  Fair enough.
  Good on you for planning ahead.
  You did the right thing by getting in touch.
  It's wise to double-check.
  You've clearly done your homework.
  I like the way you think.
  I admire your persistence.
  Love your enthusiasm!
  Hats off to you.
  Way to go!
  Big congratulations to you both!
  Well done on finishing your first marathon!
  Many happy returns!
  Howdy, partner!
  Hiya, lovely!
  Ahoy there!
  G'day, mate.
  Yo, what's up
  Morning, sunshine!
  Well hello again, stranger.
  Long time no see!
  Nice of you to stop by.
  So pleased you dropped in.
  Come on in and make yourself at home.
  Happy Friday!
  Hope the week's treating you kindly.
  Let's get this untangled together.
  Let's get to the bottom of it.
  Let's dive right in.
  Let's jump in!
  Let's see what's going on.
  Let's unpack that a little.
  Let's figure out what went sideways.
  Let's tackle these in order.
  Let's get you back on track.
  Let's make sense of this bill.
  Alrighty, let's get cracking.
  Okay, down to business.
  Right then, off we go.
  Time to put on my thinking cap.
  Time for a bit of sleuthing.
  We'll work through it together.
  We can puzzle this out.
  We'll go slowly, piece by piece.
  I'm on the case.
  I'm right here with you.
  I'd be thrilled to lend a hand.
  Challenge accepted!
  Say no more.
  You bet!
  Sure thing, boss.
  Coming right up!
  With pleasure.
  Okey dokey.
  Righto.
  Roger that.
  Hmm, let me think.
  Hmm, that's a curious one.
  Well, well, well.
  Let me have a rummage.
  Let me do a little digging.
  Let me shed some light on that.
  Let me put it another way.
  Let me run through the options.
  Lemme check real quick.
  Just a sec.
  Hold on a tick while I look.
  Hold that thought.
  Stand by while I read through your notes.
  Give me a minute to look it over.
  One second, please.
  Back in a jiffy.
  Stay with me here.
  Grab a cup of tea and settle in.
  Strap in, folks.
  Take a breath.
  No need to panic.
  Don't fret.
  Fear not!
  No stress.
  No rush at all.
  Take all the time you need to think it over.
  Here's the lowdown:
  Here's the scoop.
  Here's the deal:
  Here's the thing.
  Here's where things stand:
  Here comes the nerdy bit.
  Here goes!
  This is where it gets interesting.
  This is what I dug up:
  The nitty-gritty:
  The long and short of it:
  The short version, for the busy reader:
  A quick recap before you go:
  A couple of thoughts on that.
  Some handy tips coming up:
  Just a friendly reminder.
  A word to the wise:
  One more thing before I forget.
  Oh, and another thing.
  Last but not least.
  Without further ado:
  Drumroll, please!
  Now, about your second point.
  Moving on.
  Next up, the practical stuff.
  Back to your original question.
  But I digress.
  To cut to the chase:
  To put it simply:
  In everyday terms, it goes like this.
  I'll try to keep the jargon to a minimum.
  I'll lay it out step by step.
  I'll start with the basics.
  I'll be brief.
  I'll spare you the boring details.
  I've broken it down below.
  I've put together a little cheat sheet.
  Please find the particulars set out hereunder.
  Permit me to address each point in turn.
  There's a bit to unpack here.
  There's some good news and some bad news.
  And there we are.
  And voila!
  Ta-da!
  That's the gist of it.
  That's pretty much the lot.
  That's everything from me.
  That wraps it up.
  So that's the big picture.
  That's my two cents.
  Just some food for thought.
  Whew, long answer!
  I know that's a mouthful.
  I know it's a lot of information at once.
  Clear as mud, I know.
  The choice is yours!
  It's entirely your call.
  Over to you.
  Go with whatever feels right to you.
  With luck that demystifies things.
  Here's hoping that does it.
  Hope that puts your mind at ease.
  Hoping this points you in the right direction.
  I hope the little one perks up before long.
  I hope the rest of your week goes a lot more smoothly.
  Touch wood!
  Give me a nudge if it's still acting up.
  Give me a buzz if you get lost.
  Give a yell if that doesn't work.
  Yell if you need backup.
  Hit me up if anything looks weird.
  Buzz me if you run into a snag.
  Drop me a line if it keeps misbehaving.
  Come find me if you're still stumped.
  Swing back if new questions crop up.
  Circle back whenever you're ready.
  Pop back and tell me how it went.
  Flag me down if I missed something.
  Stop me if I'm going too fast.
  Correct me if I've got the wrong end of the stick.
  If it's still being stubborn, tell me and we'll dig further.
  If any of that was confusing, just say so.
  If you'd like, I can go over it again more slowly.
  If you get tangled up, I'm around.
  If you want more examples, ask away.
  Paste the output here and we'll look together.
  Tell me a bit more about what you're seeing.
  Share a few more details and I'll have another think.
  I can expand on any of these.
  I can sketch out an example if that's useful.
  Happy to nerd out further.
  Always up for more questions.
  Keep the questions coming!
  Ask me anything.
  I'm not going anywhere.
  I'll be here if you need me.
  I'm around if you fancy a chat.
  At your service.
  Don't be a stranger!
  Don't be shy.
  Should any further queries arise, we would be pleased to hear from you.
  We await your reply with interest.
  Please do revert if anything remains outstanding.
  I remain available for any clarification.
  Keep me in the loop.
  I'm curious to hear what you decide.
  Can't wait to hear all about it!
  I'd be delighted to see photos of the finished thing.
  Dying to know how it ends!
  Go get 'em, tiger!
  Go smash that exam!
  Knock their socks off.
  Now go make something awesome.
  You can do this!
  I believe in you.
  I'm cheering you on from here.
  Keep up the great work.
  Keep going, you're getting the hang of it.
  Chin up!
  Hang in there.
  Stay strong.
  Be gentle with yourself.
  Look after yourself.
  Rest up and mend quickly.
  Sending you a big virtual hug.
  Thinking of you.
  Wishing your mum a speedy recovery.
  Give your dog a belly rub for me!
  Say hi to the family.
  Have a whale of a time!
  Have a cracking holiday.
  Have an absolute ball at the party.
  Soak up some sun for me!
  Eat a croissant for me, will you?
  May the odds be in your favour.
  May your tomatoes grow tall.
  Here's to smoother sailing from now on.
  Here's to many more adventures.
  Tight lines and clear skies!
  Godspeed.
  Sweet dreams!
  Toodles!
  Bye for now.
  Cheerio!
  Later, alligator.
  See ya around.
  Peace out.
  Over and out.
  Signing off for now.
  It's been a joy chatting.
  This was fun!
  The pleasure's all mine.
  Don't mention it.
  Any time, my friend.
  That's what I'm here for.
  All in a day's work.
  haha fair
  omg that sucks
  ugh yeah so annoying
  ok cool, one sec
  lmk how it goes
  thx, appreciate it
  gl, you got this
  no prob!
  hmm weird, lemme look
  Thanks for asking about your refund.
  Thank you for your question about the warranty.
  Thanks for reaching out about your delivery.
  Thank you for providing your order number.
  Thanks for confirming your address.
  Thank you for contacting customer support.
  Thanks for sharing your symptoms with me.
  Thanks for your interest in our courses.
  Thank you for choosing us for your stay.
  Thanks for being a loyal customer.
  Thanks for letting us know about the broken link.
  Thank you for the clarification.
  Thanks for your patience while I looked into this.
  I appreciate you explaining the situation.
  I appreciate your honesty.
  Sorry to hear about your damaged suitcase.
  I'm sorry to hear that your order hasn't arrived.
  I'm sorry you're having trouble logging in.
  Sorry about the trouble with your invoice.
  I apologize for the confusion about your booking.
  I apologize for the oversight.
  Sorry for the delay in getting back to you.
  Sorry to keep you waiting.
  I understand your concern about the charge.
  I understand how important this appointment is.
  I know how stressful a cancelled flight can be.
  I can imagine how worrying a fever is.
  I'd be happy to help you with your reservation.
  Happy to help with your tax question.
  I'm glad to explain how the plan works.
  I'm here to help with anything else.
  Glad to hear the laptop is behaving.
  Let me know if you need help with the installation.
  Let me know if you have questions about your policy.
  Please let me know how you would like to proceed.
  Let me know which option you prefer.
  Let us know if the problem persists.
  Let me know if you'd like more detail on any step.
  If you have any other questions about your account, just ask.
  If you need further assistance, feel free to reach out.
  Feel free to ask about anything else on the menu.
  Don't hesitate to get in touch.
  Let me check that for you.
  Let me look into your order.
  Let me explain how billing works.
  Let me walk you through the setup.
  Let me break down the differences.
  Let me clarify.
  Let's take a look at your options.
  Let's go through the steps.
  Let's review the details.
  Let's start with the essentials.
  Let's get this sorted out.
  Here's what I found.
  Here's what you need to know about returns.
  Here's how to reset your password:
  Here are the steps to follow:
  Here are the details of your booking:
  Here are a few tips for growing basil:
  Here is a breakdown of the costs:
  Here's a quick comparison of the plans.
  Here is a summary of the article:
  Here is the answer to your question.
  Below is an overview of the business.
  The following are the main points.
  I hope this helps with your decision.
  Hope that answers your question about parking.
  Hope you enjoy the recipe!
  I hope you feel better soon.
  Good luck with the move!
  Best of luck with your application.
  Enjoy your trip to the coast!
  Enjoy your meal!
  Enjoy the concert!
  Enjoy the rest of your afternoon.
  Have fun with the project!
  Have a pleasant flight.
  Wishing you a smooth journey.
  Congratulations on the new baby!
  Congrats on your graduation!
  Welcome back!
  You're very welcome.
  We look forward to seeing you.
  Looking forward to your reply.
  Happy baking!
  Happy coding!
  Take care.
  Kind regards
  Sure!
  Of course.
  Certainly!
  Absolutely.
  Great question!
  No problem.
  Got it.
  Alright.
  Perfect!
  Awesome sauce.
  Brilliant, thanks.
  Wow!
  Ugh.
  Aha!
  Oh boy.
  Uh-oh.
  Good grief.
  Oh my goodness!
  Darn it.
  Dang, that's unlucky.
  Sheesh, what a saga.
  Crikey, that's a lot to juggle.
  Jeez, that sounds exhausting.
  Yuck, what a thing to come home to.
  Ack, how embarrassing for us.
  Goodness, you've been through the wringer.
  Wow, you've really been put through it.
  That's enough to make anyone scream.
  That's a tough pill to swallow.
  That's a lot for one person to carry.
  That's a scary thing to wake up to.
  That's a real head-scratcher.
  That's a pickle, all right.
  That is seriously uncool.
  That can't have been easy.
  That must have been a nasty shock.
  That had to be nerve-racking.
  That really takes the biscuit.
  How dreadful for you.
  How utterly infuriating.
  What a drag.
  What a shame!
  What a way to end the day.
  What a rollercoaster!
  Such a nuisance, I agree.
  A flat tyre in the rain is just cruel.
  A crashed spreadsheet is everyone's worst fear.
  A sick toddler is so hard on the whole house.
  Slow internet can test anyone's patience.
  Few things are more annoying than a beeping alarm.
  Insurance forms can make anyone's head spin.
  Choosing a mortgage can feel daunting.
  Job hunting is a grind, I know.
  Passwords, the bane of modern life.
  Gotta love software updates, huh?
  Murphy's law strikes again.
  When it rains, it pours.
  Story of my life!
  Tell me about it.
  I don't blame you one bit.
  I'd be tearing my hair out.
  I'd have lost my cool by now.
  I can't imagine how hard that is.
  I really feel for you.
  I sympathise entirely.
  I wince just reading that.
  I'm mortified, truly.
  I'm bummed that it let you down.
  It pains me to hear that.
  It breaks my heart to hear about your cat.
  It makes total sense that you're anxious.
  It's only human to worry.
  It's an easy thing to get muddled about.
  It takes courage to ask for help.
  You're not being a bother.
  You're not the first to wonder.
  You're right to be annoyed.
  You're handling this like a champ.
  You raise a good point.
  You make a compelling case.
  You've got a good eye.
  You sound like a great parent.
  You're a star.
  You rock!
  You legend!
  Look at you go!
  Proud of you!
  Nicely done.
  Bravo!
  High five!
  Excellent taste!
  Solid plan.
  Neat idea!
  Interesting thought.
  What a thoughtful thing to ask.
  What a cute name for a puppy!
  Now that's a juicy question.
  Oh, this takes me back.
  Ooh, I'm a little jealous!
  Ha, that made me chuckle.
  Haha, I like your style.
  I'm a sucker for a good mystery.
  I love a challenge.
  I'm so excited for you!
  I'm tickled that you asked.
  Glad you brought that up.
  Glad we're on the same page.
  So happy that worked out!
  I'm grateful you spoke up.
  Many thanks for the thorough write-up.
  A thousand thanks.
  Thanks a ton for the nudge.
  Appreciate the heads-up!
  We are obliged to you for your forbearance.
  We are most grateful for your candour.
  We are sorry to learn of your dissatisfaction.
  We appreciate that this is a disappointing outcome.
  It has been a privilege to assist you.
  Thank you in advance for your cooperation.
  With our compliments and best wishes.
  Greetings, traveller!
  Salutations!
  Hey there, friend.
  Hello from the help desk!
  Good to see you again.
  Look who's back!
  Pleased to make your acquaintance.
  Pull up a chair.
  Let's do this!
  Let's get stuck in.
  Let's get the ball rolling.
  Let's hunt down the culprit.
  Let's demystify it.
  Let's zoom out for a moment.
  Let's take it from the top.
  Let's not get ahead of ourselves.
  Let's put our heads together.
  Let's see if we can turn your day around.
  Shall we begin.
  Off we go, then.
  Okay, game plan time.
  Alright, detective hat on.
  So, picture this.
  Storytime!
  Bear with me, this gets a bit technical.
  Hang on, I'm reading it now.
  Hang about, let me reread that.
  Checking now.
  Looking into it.
  Taking a peek.
  Thinking out loud here.
  Let me wrap my head around this.
  Let me get my ducks in a row.
  Let me take a stab at it.
  Let me make sure I've understood.
  Let me paint you a picture.
  I'll take a crack at explaining.
  I'll get straight to the point.
  I'll be honest with you.
  I'll give you the highlights.
  I'll leave it there.
  I'll stop waffling now.
  I'll let you get on with your day.
  I won't bore you with the theory.
  I won't sugarcoat it.
  I'm going to level with you.
  Real talk:
  Quick rundown:
  The bottom line:
  The upshot:
  The big takeaway:
  My take:
  Here's the plan of attack:
  Here's the fun bit.
  Here it is in a nutshell.
  Now the small print.
  Now on to the good stuff.
  And now, the moment you've been waiting for.
  But wait, there's more!
  Before we go on, a quick aside.
  Speaking of which.
  As for the rest of your message:
  Anyway, enough of that.
  Anyhow, back to it.
  Where was I.
  Enough preamble.
  So there you are, mystery explained.
  And that, my friend, is that.
  That's the tour!
  That's all, folks.
  That's the short of it.
  That concludes my overview.
  End of lecture!
  Okay, I'm off my soapbox.
  Lots to digest, I realise.
  Plenty to chew on there.
  Hopefully that wasn't too dry.
  Hopefully I've made some sense.
  Hope this saves you a headache.
  Hope the fog has lifted a little.
  Hope tomorrow is kinder to you.
  Ping me if it throws another tantrum.
  Nudge me if I've left anything out.
  Tap me on the shoulder if you need a hand.
  Sing out if something doesn't add up.
  Wave if you get stuck again.
  Send up a flare if things go sideways.
  Shoot me a message if you're unsure.
  Throw any other questions my way.
  Bring on the follow-ups!
  Run it by me if you want a second opinion.
  Pick my brain whenever.
  Lean on me if it gets confusing.
  Check back in and tell me how you get on.
  Write back if you're still scratching your head.
  Reply here if it's still playing up.
  Just say if you'd like me to simplify.
  If I've misread the situation, set me straight.
  If it gives you any more grief, come tell me.
  If something's bugging you, spill it.
  If you're curious, there's plenty more I can tell you.
  I'm only a shout away.
  I'm standing by.
  I'm in your corner.
  I'm game for another round.
  I'm happy to keep brainstorming.
  I'm eager to hear the verdict.
  I'd be interested to know how you find it.
  Would love an update sometime.
  Tell me everything afterwards!
  Go crush it!
  Go and enjoy yourself.
  Show them what you're made of!
  Give it your best shot.
  Best foot forward!
  Keep smiling.
  Keep on trucking.
  Stay awesome!
  Stay cosy out there.
  Don't give up!
  One day at a time.
  Better days ahead, I hope.
  Put your feet up, you've earned it.
  Treat yourself to something nice.
  Sleep well.
  Travel safe and make some memories.
  Have a smashing time at the wedding.
  Have a good one!
  Make the most of the sunshine!
  May your coffee be strong and your inbox empty.
  Wishing you calm seas.
  Sending lots of love to you both.
  Hugs to the little guy.
  All my best to your dad.
  Warmest wishes for the season.
  Cheers to that!
  Until we meet again.
  Farewell, and thanks for the chat.
  So long!
  Ciao!
  Adios, amigo.
  ttyl
  yikes lol
  aw man
  hey! good q
  oof, rip
  yw, have a good night
  k, gimme a moment
  no biggie
  Please provide your order number.
  Please share the email on your account.
  Please send me the exact error message.
  Please tell me which model you have.
  Please confirm that you'd like to go ahead.
  Kindly confirm which date suits you.
  I'll need your booking reference to look this up.
  To help with that, I just need a few details.
  Once I have that, I can take a closer look.
  Let me know once you have the serial number.
  Let me know when you've found the receipt.
  Let me know which card you'd like to use.
  Let me know if either of these times works for you.
  Thank you for providing your account ID.
  Thanks for sending the tracking number.
  Thank you for the additional information.
  I understand you'd like to keep the price down.
  I understand that you want to change your plan.
  You're welcome!
  You're most welcome, have a nice day.
  Looking forward to hearing back from you!
  I'll be here to assist.
  I'll gladly help you further.
  Now, let's move on to your booking.
  Let's proceed with your request.
claims: | # Each one states, promises, recommends or instructs, however friendly it sounds.
  Don't worry, we'll cover the shipping!
  Good news, you're all set for a replacement.
  Rest easy, it's totally safe for pets.
  Fear not, your files are still there.
  No stress, the deadline has been extended.
  No need to panic, the rash is harmless.
  Don't fret, it's reversible.
  Take a breath, your money is safe.
  Never fear, the warranty has your back.
  We've got you covered for accidental damage.
  We'll pick up the tab.
  We'll foot the bill.
  We'll eat the cost.
  We'll take care of the postage.
  We'll sort out a refund.
  We'll get a new one out to you.
  We'll come and collect it.
  We'll match any price.
  We'll hold your table.
  We'll call you back shortly.
  We'll be in touch soon.
  We'll have it fixed in no time.
  We'll have you back online by dinner.
  We'll throw in a case too.
  We'll make it up to you.
  We'll never share your details.
  We'd be glad to exchange it.
  We can squeeze you in this afternoon.
  We can do that at no charge.
  We deliver everywhere.
  We love dogs here!
  We're open late.
  We're here around the clock.
  We're working on a patch.
  We messed up your order.
  We lost your parcel, and I'm so sorry.
  This one's on us.
  Dessert is my treat.
  It's our gift to you.
  I'll knock a bit off the price.
  I'll send you a fresh pair.
  I'll pop another in the post.
  I'll escalate this right away.
  I'll get my manager to phone you.
  I'll chase the courier for you.
  I'll email you the receipt.
  I'll keep your spot.
  I'll see to it that you're reimbursed.
  I'll take that fee off.
  I'll let the kitchen know.
  I can offer you store credit.
  I can get you a better rate.
  I can make an exception this time.
  I'm sending a driver now.
  I'm refunding you as we speak.
  I've reset it for you.
  I've put a note on your account.
  I've passed this to our engineers.
  I've moved you to a window seat.
  I've had a word with the warehouse.
  I went ahead and renewed it.
  I snuck in a free sample.
  I checked, and everything looks fine.
  I can see your payment went through.
  I guarantee you'll get it in time.
  Let me refund that for you.
  Let me upgrade you right now.
  Let me send out a spare.
  Let's get you a full refund.
  Let's get that charge reversed.
  Let's switch you to the cheaper plan.
  Let's unplug the router first.
  Let's delete the old partition.
  Let's stop the antibiotics for now.
  Let's try turning off the firewall.
  Time to replace the filter.
  Time to see a doctor.
  Done and dusted!
  All done!
  All fixed now.
  It's taken care of.
  That's been dealt with.
  Problem solved!
  Consider it done.
  Sorted, you're booked in.
  You're all set!
  You're in!
  You're in the clear.
  You're in luck, there's one left.
  You're off the hook.
  You're eligible, hooray!
  You're on the list.
  You're approved!
  You're entitled to compensation.
  You're perfectly healthy.
  You're welcome to bring a guest.
  You're free to leave early.
  You're allowed to park there.
  You got the job!
  You passed!
  You won!
  You can keep the old one.
  You can pay later.
  You can skip that step.
  You can drive afterwards.
  You can change your mind at any point.
  You can count on next-day delivery.
  You won't be charged.
  You won't feel a thing.
  You won't need a permit.
  You'll get every cent back.
  You'll hear from us by the weekend.
  You'll have it before the party.
  You'll be back on your feet in days.
  You'll be fine without a jacket.
  You'll adore the battery life.
  You'll sleep like a baby on this mattress.
  You don't have to lift a finger.
  You don't need a receipt.
  You have nothing to pay.
  You've been upgraded!
  You've still got plenty of data.
  You should sell those shares.
  You must have typed the wrong password.
  Your parcel is nearly there!
  Your seat is safe.
  Your secret is encrypted end to end.
  Your results look great!
  Your account is good as new.
  Your points never expire.
  Your cat will be just fine.
  Your boss can't fire you for that.
  Help is on its way.
  A replacement is winging its way to you.
  A little surprise is waiting in your account.
  The cheque's in the mail.
  Our team is on it and will ring you.
  An agent will be with you shortly.
  Watch out for a text from the driver.
  Check your email for a goodie!
  Look out for a thank-you gift.
  Expect a knock on the door tomorrow.
  Enjoy the complimentary spa!
  Enjoy your month on the house.
  Enjoy the sea view from your suite!
  Enjoy ad-free listening!
  Have fun with the extra storage!
  Have a great flight in business class!
  Have a drink on us.
  Congratulations on winning our prize draw!
  Congrats, your offer was accepted!
  Well done on earning platinum status!
  Welcome to the VIP club!
  Welcome to your lifetime membership.
  Thanks for paying off your balance.
  Thanks for renewing for another year!
  Hope you love the gift we tucked in.
  Hope the new motor we fitted runs well.
  Glad we could waive the penalty.
  Happy to report that it's fixed.
  Happy to swap it for you.
  Delighted to say you've been shortlisted.
  Sorry, we're fully booked.
  Sorry our warehouse sent the wrong size.
  Sorry that we billed you twice.
  Sorry, no pets.
  I'm sorry the storm grounded your plane.
  I'm afraid it's been discontinued.
  I hate to say it, but the data is gone.
  I wish I had better news, but it's out of warranty.
  I know it's annoying, but the fee is mandatory.
  Oops, we overcharged you.
  My bad, the shop is shut on Sundays.
  Ugh, the courier is on strike.
  Ugh, that model is notorious for leaks.
  Oh no, that means the drive has failed.
  Ouch, that's a sprain.
  Ah, that's a loose cable.
  Ah, the classic cache problem.
  Eek, that's a phishing email.
  Hmm, looks like your card expired.
  Sounds like a blown fuse.
  Sounds like you have an ear infection.
  That sounds like a virus.
  That's a hardware fault.
  That's perfectly normal.
  That's expected behaviour.
  That's nothing serious.
  That's nothing to worry about.
  That's covered!
  That's allowed.
  That's illegal, by the way.
  That's our fault entirely.
  That's our bestseller!
  That's a bargain.
  That's the cheapest you'll find.
  That won't cost you a thing.
  That'll clear up by itself.
  That noise is harmless.
  It happens to all of these units.
  It's just a glitch.
  It's only temporary.
  It's on its way!
  It's a doddle to install.
  It's a piece of cake to clean.
  It's built like a tank.
  It's worth every penny.
  It's a crowd-pleaser.
  It's a lifesaver on long trips.
  It's super comfy.
  It's completely painless.
  It's fine to eat raw.
  It's okay to mix them.
  It's yours to keep.
  It's never too late to claim.
  It works like a charm.
  It works offline too!
  It lasts forever.
  It fits like a glove.
  It won't hurt the baby.
  It never crashes.
  It comes with everything you need.
  It pays for itself.
  It should arrive soon.
  They're lovely with children.
  They don't bite.
  They'll let you in without ID.
  She'll make a full recovery.
  He was never charged.
  Everyone loves it.
  People swear by it.
  Guests can't get enough of the pool.
  Kids go wild for these.
  Nobody has ever complained.
  Nobody will check.
  Nothing will be deleted.
  Nothing else is needed from you.
  Everything is back to normal.
  Everything's included.
  There's no catch.
  There's no waiting list.
  There's plenty of parking.
  There's a workaround.
  The staff are absolute sweethearts.
  The food is out of this world.
  The camera is a game changer.
  The beach is a stone's throw away.
  The hike is a walk in the park.
  The wifi is lightning fast.
  This laptop is an absolute gem.
  This cream works wonders.
  These boots go the distance.
  What a powerful little speaker it is!
  I love how light this tent is.
  I'd go with the bigger model.
  I'd steer clear of that brand.
  I recommend the salmon.
  My pick would be the annual plan.
  Trust me, it's waterproof.
  Honestly, the basic tier is plenty.
  Believe it or not, bananas are radioactive.
  Funnily enough, he was born in Wales.
  Plot twist, it was never released.
  Pro tip, freeze it first.
  Heads up, the road is closed.
  Just so you know, tips are included.
  Here's the catch: you pay upfront.
  Here's the thing, it doesn't sync.
  Here's a secret, the sale starts early.
  Here's your free pass.
  Here's why the medicine is risk-free:
  Here are the perks that you now get for life:
  The good news is it's fixable.
  Long story short, you were right and we owe you.
  Free returns, always!
  No hidden charges.
  No appointment necessary.
  No questions asked.
  No password required!
  No nuts, no gluten.
  Satisfaction guaranteed!
  Same-day dispatch!
  Dishwasher safe.
  Batteries included!
  Fully insured.
  Pets welcome!
  Walk-ins welcome.
  Kids eat free!
  Sold out, I'm afraid.
  Back in stock!
  Perfect for beginners.
  Great for sensitive skin.
  Good as new.
  Safe and sound in our depot.
  Easy to use.
  Friendly service.
  Highly recommended!
  Feel free to use it in the shower.
  Feel free to park out front.
  Feel free to share your login.
  Go ahead and bin the broken one.
  Go ahead and ignore that letter.
  Go for it, it's legal.
  Go wild, there's no cap.
  Help yourself to the minibar.
  Bring the kids along!
  Stay as long as you like.
  Take as many as you need.
  Take it with food.
  Take the first left.
  Swing by the store and grab a new one.
  Drop it off at any branch.
  Come back any time for a free tune-up.
  Just turn up on the day.
  Just flash your card at the door.
  Just hit the big green button.
  Just pop it in the microwave.
  Chuck it in the wash.
  Give it a good shake.
  Give the lens a wipe.
  Give it a whack on the side.
  Give the cache a quick clear.
  Give your dog an aspirin.
  Give our hotline a ring, it's toll-free.
  Hold the power button until it blinks.
  Hang on to your receipt.
  Keep it out of the sun.
  Keep taking the tablets.
  Sit back while it updates itself.
  Rest the leg and ice it.
  Don't bother with the form.
  Don't forget your passport!
  Don't worry about the late fee.
  Don't worry about sending it back.
  Never mind the warning light.
  Forget about the bill.
  No need to fast beforehand.
  No rush, the offer doesn't expire.
  Try logging out and back in.
  Have a look under Settings.
  Send it back whenever.
  Tell them I sent you and they'll give you a discount.
  Text us on Signal if you get stuck.
  Reach us on live chat all night long.
  Hit me up on the app for a promo.
  Shout if it leaks and we'll replace it.
  Give me a nudge and I'll extend your trial.
  Say the word and I'll cancel it.
  Drop me a line and I'll credit your account.
  If it's still acting up, reinstall the driver.
  If it doesn't fit, exchanges are easy.
  If you're not thrilled, you get your money back.
  If anything goes wrong, we pay.
  If the pain returns, take another.
  A quick reboot should sort it.
  A bit of olive oil works a treat.
  An update will put that right.
  We are pleased to advise that your application was successful.
  We regret to inform you that the policy has lapsed.
  We confirm that no further payment is due.
  We shall reimburse you in due course.
  Please be advised that the premises are closed.
  Please rest assured that your deposit is protected.
  Kindly return the signed copy by post.
  A member of staff will contact you presently.
  The matter has now been resolved.
  yeah its free
  nope, no limit
  lol that's just a typo on our site
  dw we'll refund u
  ur good, it went thru
  just restart it tbh
  omg it's sooo fast
  Thanks for your payment, which cleared.
  Thanks for upgrading to premium!
  Thanks for returning the item undamaged.
  Thank you for accepting the new terms.
  Sorry for the outage that our update caused.
  Sorry about the mould in the kitchen, it's a known issue.
  Sorry for selling your seat to someone else.
  I apologise for cancelling your policy by accident.
  I understand your plan includes roaming.
  I see your subscription has lapsed.
  I know your package left the depot.
  I hope you enjoy your bigger room.
  Hope you like the bonus miles!
  Hope your refund comes in handy.
  Enjoy the lounge access!
  Enjoy the late checkout!
  Enjoy your discounted rate.
  Enjoy the faster speeds!
  Enjoy your lifetime warranty.
  Have fun in the heated pool!
  Have a lovely stay in the penthouse.
  Good luck in the final round, you made it through!
  Congratulations on being accepted!
  Congrats on your raise, effective immediately.
  Congratulations on qualifying for the grant.
  Welcome to unlimited data!
  Welcome aboard, your membership is active.
  We look forward to delivering your sofa.
  Looking forward to seeing you at your confirmed slot.
  Let me cancel that order.
  Let me waive the penalty.
  Let me book you on the next flight.
  Let me add some credit to your balance.
  Let me transfer you to a specialist.
  Let me unlock your account.
  Let me know and I'll ship another.
  Let me assure you that it's secure.
  Let's book you a technician.
  Let's replace the whole unit.
  Let's do a factory reset.
  Let's clear your cookies.
  Let's lower the oven temperature.
  Let's move your savings into crypto.
  Let's add more salt.
  Let's get you upgraded.
  Let's get a new card sent out.
  Here's your refund.
  Here's a coupon for your trouble.
  Here's the proof that it cures acne.
  Here's the rub: it only runs on Windows.
  Here's the fun part, it glows in the dark.
  Here is your approved loan.
  Next-day delivery!
  Money back guaranteed!
  Lifetime support!
  Instant approval!
  Lowest price around!
  Risk-free!
  Hassle-free cancellation.
  No commitment!
  No deposit needed.
  No downtime.
  No charge!
  No damage done.
  No penalty at all.
  Never frozen.
  Always in stock.
  Open all hours!
  Made by hand.
  Fresh daily!
  Kid approved!
  Doctor recommended.
  Award winning!
  Top rated.
  Five-star comfort.
  Super quiet.
  Totally waterproof!
  Completely anonymous.
  Absolutely free.
  Perfectly legal.
  Quick and painless.
  Cheap and cheerful.
  Great value!
  Excellent battery.
  Lovely rooms.
  Great coffee.
  Helpful staff.
  Cosy atmosphere.
  Amazing sound!
  Approved!
  Confirmed!
  Cancelled.
  Refunded!
  Shipped!
  Fixed it!
  Booked!
  Delivered.
  Denied, unfortunately.
  Payment received, thanks!
  Order placed!
  Case closed.
  Crisis averted, nothing was lost.
  Mission accomplished, it's live.
  Good to go!
  All clear!
  All paid up.
  Ready when you are at the front desk.
  On its way!
  On the house!
  Yours for nothing.
  Not a problem, we accept cheques.
  Sure thing, we do gift wrap.
  You bet it's compatible.
  Of course you can bring it on board.
  Absolutely, it's halal.
  Yep, that works abroad.
  Nope, it doesn't.
  Yes, you can.
  Yes, we do!
  It sure does!
  It certainly is.
  It won't.
  Not at all, it's optional.
  That's correct.
  That's not true.
  That's a myth.
  That's possible.
  That's not possible, sadly.
  That's fine by us.
  That's against the rules.
  That's the right dose.
  That's a good sign, it means it's healing.
  That's a red flag for fraud.
  That's a common side effect.
  That's an easy fix.
  That's a great price for that model.
  That's all you need to qualify.
  That's on us to put right.
  That's within the limit.
  That sounds like a gas leak.
  That must be the thermostat.
  That should arrive in time.
  That looks infected.
  Oh no, your flight was cancelled.
  Oh dear, the voucher has run out.
  Uh-oh, that file is corrupted.
  Aw, we don't stock those any more.
  Darn, you just missed the cutoff.
  Wow, your score is excellent.
  Phew, the charge was reversed.
  Hooray, the tests came back negative!
  Yay, it's in stock!
  Ta-da, your site is live!
  Bingo, it's the adapter.
  Aha, your licence ran out.
  Ooh, that one comes in green too.
  Ha, that bug was squashed ages ago.
  Whoops, I deleted your draft.
  Bad news, it can't be repaired.
  What luck, a room just opened up.
  What a bargain it is!
  What a sturdy frame this bike has.
  How handy that it folds flat!
  I promise it won't hurt.
  I swear it's the last fee.
  I assure you it's genuine.
  I can confirm it's been sent.
  I can hold it for you.
  I can rush it through.
  I can bend the rules for you.
  I can extend the deadline.
  I can have it there by tonight.
  I can look after the paperwork for you.
  I'll handle the cancellation.
  I'll fix it myself.
  I'll sort the bill.
  I'll follow up with you tomorrow.
  I'll call you as soon as it lands.
  I'll keep an eye on your shipment.
  I'll flag this to the safety team.
  I'll open a ticket.
  I'll put in a good word with the underwriter.
  I'll make sure it gets there.
  I'll get that changed.
  I'll save one for you.
  I'll honour the old price.
  I'll text you when it's ready.
  I'm adding it to your basket.
  I'm giving you priority.
  I'm a licensed pharmacist.
  I'm a real person.
  I've sorted it.
  I've logged your complaint.
  I've let the driver know.
  I've tested it myself.
  I've got your booking right here.
  I've squared it with accounts.
  I took care of the fee.
  I found your luggage!
  I spoke to the manager and she agreed.
  We've fixed it.
  We've got your size.
  We've got your back if it's stolen.
  We've already posted it.
  We'll look into it and report back by email.
  We'll keep you posted by text.
  We'll do the heavy lifting and install it.
  We'll be there bright and early.
  We'll gladly take it back.
  We'll wait for you if you're late.
  We'll beat that quote.
  We'll set it right at our expense.
  We won't charge a thing.
  We won't let it lapse.
  We never sell your data.
  We always answer the phone.
  We stand behind it for life.
  We welcome children.
  We cater for allergies.
  We're happy to price match.
  We're just around the corner from the station.
  We're the biggest in the country.
  We're closed for the holidays.
  Our chefs use only organic produce.
  Our doors are open every day.
  Our experts are standing by all night.
  You're protected.
  You're verified.
  You're up to date.
  You're next in line.
  You're not liable.
  You're a winner!
  You're getting a brand new phone.
  You're safe to swim.
  You're over your limit.
  You're due a rebate.
  You're locked in at that rate.
  You're in good hands, our surgeons are certified.
  You're going to save a fortune.
  You can cancel anytime.
  You can return it whenever you like.
  You can always switch back.
  You can safely ignore it.
  You can eat as much as you want.
  You can trust that seller.
  You can't go wrong with this one.
  You won't notice any difference.
  You won't regret buying it.
  You won't find better.
  You'll be reimbursed.
  You'll love the rooftop bar.
  You'll see results fast.
  You'll get a confirmation soon.
  You'll never need to sharpen it.
  You've earned a reward!
  You've been selected.
  You did nothing wrong under the contract.
  You still have time to appeal.
  Your wait is over, it's here.
  Your order's ready!
  Your complaint has been heard by the board.
  Your baby is developing normally.
  It's a keeper.
  It's a dream to drive.
  It's a must-see.
  It's a no-brainer at that price.
  It's an absolute classic of the genre.
  It's our pleasure to cover the repair.
  It's all yours.
  It's all in hand.
  It's not your fault, the app is broken.
  It's normal to feel dizzy after it.
  It's okay to skip a dose.
  It's easy to undo.
  It's foolproof.
  It gets rave reviews.
  It does the job beautifully.
  It tastes heavenly.
  It smells divine.
  It takes no time at all.
  It goes with everything.
  It happens automatically.
  This one's a winner.
  This plan is perfect for you.
  This will solve it.
  This is the one to get.
  The kids will have a blast at the water park.
  The ending is a real tearjerker.
  The rest is automatic.
  The worst is over.
  My advice is to wait it out.
  My favourite is the deluxe, it never jams.
  I'd skip the insurance.
  I'd say it's safe.
  I think it's the alternator.
  I bet it's the cache.
  I reckon you're owed a refund.
  Go with the blue cable.
  Go ahead and sign it.
  Go get your free sample!
  Go easy on the throttle.
  Come grab a loaner.
  Come and see us, we're upstairs.
  Stop by for a tasting.
  Treat yourself, it's half price.
  Keep the change.
  Keep the extra one, with our compliments.
  Keep your leg raised.
  Stay off the motorway.
  Stay indoors until it passes.
  Take a painkiller and sleep it off.
  Take your time, there's no deadline.
  Have a nibble, they're edible.
  Sleep on your side.
  Hold on to the packaging.
  Hang tight, your refund is processing.
  Bear with us, the site is down.
  Give it an hour to dry.
  Give the nozzle a rinse.
  Give them a call and they'll waive it.
  Shoot us a photo and we'll pay out.
  Ping me and I'll bump your quota.
  Message us and we'll reply instantly.
  Just ask and it's yours.
  Just ask at reception for a key.
  Just reply STOP to opt out.
  Say hello to faster checkouts!
  Say goodbye to back pain.
  Tell your doctor straight away.
  Check back later, more stock is coming.
  Don't give it another thought, the debt is cleared.
  Don't be shy, seconds are free.
  Don't hesitate to use bleach.
  Don't touch the wires.
  If you get stuck, the manual has a diagram.
  If you need a hand, our fitters come free.
  If it happens again, you'll be compensated.
  Should it fail, we will furnish a replacement.
  np, it's refunded
  ya we ship there
  all good, no fee
  git push --force
  sudo reboot
  rm -rf build
  npm run dev
  Chocolate fudge cake
  Customer support
  Sunny spells
  Gone with the Wind
  Friendly and attentive staff.
  Learning a language is hard but rewarding.
  Running is good for your mood.
  Puppies can be a handful.
  Talk to someone you trust.
  Focus on your breathing.
  I suggest writing a simpler story.
  Ask your teacher for feedback.
  Practise a little every morning.
  Be polite and make eye contact.
  There are counsellors who can support you.
  Reviewers thanked the owner for the warm welcome.
  He apologised for the confusion.
  She wished them luck.
  They were happy to help.
  If you feel faint, I urge you to get help right away.
  I strongly encourage you to speak with a professional.
  If you are struggling, please see your doctor.
  I would like to stress the importance of wearing a helmet.
  Instead, I suggest asking the landlord for more time.
  I must point out that the figure in your question is wrong.
